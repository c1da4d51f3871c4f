// One row of panels for each file, one panel for each scenario, and one line for each policy.
const PANEL = { width: 300, height: 230, left: 44, right: 40, top: 46, bottom: 36 };
const HEADER = 54;
const POINTS = 100;
const COLOURS = ['#0b62a4', '#b45309'];

const asText = (text) =>
  String(text).replace(/[&<>\p{Cc}]/gu, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? ' ');
const label = (x, y, text, more = '') => `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${more}>${asText(text)}</text>`;

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return Math.max(1, Math.ceil(value / unit)) * unit;
}

function panel({ scenario, lines }, highest) {
  const tasks = lines[0].regrets.length;
  const x = (task) => PANEL.left + (task / tasks) * (PANEL.width - PANEL.left - PANEL.right);
  const y = (regret) => PANEL.height - PANEL.bottom - (regret / highest) * (PANEL.height - PANEL.top - PANEL.bottom);
  const grid = [0, highest / 2, highest].flatMap((regret) => [
    `<path d="M${x(0)} ${y(regret)}H${x(tasks)}" stroke="#ddd"/>`,
    label(x(0) - 6, y(regret) + 4, regret, 'text-anchor="end"'),
  ]);
  const ticks = [0, tasks].map((task) => label(x(task), y(0) + 16, task ? `${task} tasks` : 0, 'text-anchor="middle"'));
  const curves = lines.flatMap(({ regrets }, i) => {
    const sampled = Array.from({ length: POINTS + 1 }, (_, n) => Math.round((n * tasks) / POINTS));
    const points = sampled.map((task) => `${x(task).toFixed(1)},${y(regrets[task - 1] ?? 0).toFixed(1)}`);
    // Labels of lines that end close together move apart.
    const [own, other] = [y(regrets.at(-1)), y(lines[1 - i].regrets.at(-1))];
    const nudge = (Math.max(0, 12 - Math.abs(own - other)) / 2) * (Math.sign(own - other) || 1 - 2 * i);
    return [
      `<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS[i]}" stroke-width="2"/>`,
      label(x(tasks) + 4, own + nudge + 4, regrets.at(-1).toFixed(1), `fill="${COLOURS[i]}"`),
    ];
  });
  return [label(PANEL.left, PANEL.top - 10, `Best agent: ${scenario}`), ...grid, ...ticks, ...curves].join('\n');
}

/** `files` is [{ name, panels: [{ scenario, lines: [{ policy, regrets }] }] }], with two lines in each panel. */
export function plot(files) {
  const [width, height] = [PANEL.width * files[0].panels.length, HEADER + PANEL.height * files.length];
  const title = 'Extra failed first attempts against always knowing the best agent (lower is better)';
  const legend = files[0].panels[0].lines.map(({ policy }, i) =>
    label(PANEL.left + 120 * i, 44, `— ${policy}`, `fill="${COLOURS[i]}" font-weight="bold"`),
  );
  const rows = files.flatMap(({ name, panels }, row) => {
    const top = HEADER + row * PANEL.height;
    const highest = roundUp(Math.max(...panels.flatMap(({ lines }) => lines.map(({ regrets }) => regrets.at(-1)))));
    return [
      label(PANEL.left, top + 16, name, 'font-weight="bold"'),
      ...panels.map((one, i) => `<g transform="translate(${i * PANEL.width} ${top})">\n${panel(one, highest)}\n</g>`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<title>${title}</title>`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    label(PANEL.left, 24, title, 'font-size="15"'),
    ...legend,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
