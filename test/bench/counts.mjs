import { parseArgs } from 'node:util';

/** A benchmark's size flags, given as their defaults. Anything but a whole number above 0 ends the process. */
export function readCounts(defaults) {
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }]));
  try {
    const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => {
      if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`--${name} must be a whole number above 0, not "${text}".`);
      return [name, Number(text)];
    });
    return { ...defaults, ...Object.fromEntries(given) };
  } catch (error) {
    console.error(error.message);
    process.exit(2);
  }
}
