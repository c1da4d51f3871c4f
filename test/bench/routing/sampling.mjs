export const pickFrom = (items, random) => items[Math.floor(random() * items.length)];

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
