import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const STEPS: Record<string, number> = { j: 1, k: -1 };
const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/**
 * Single keys move the focus among `rows`, a selector, and the browser's own Enter or Space does the rest. No key
 * answers anything here.
 */
export function ListKeys({ rows, hint }: { rows: string; hint: [key: string, effect: string] }): VNode {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const target = event.target as HTMLElement;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.closest('input:not([type=checkbox]), select, textarea, dialog')) return;
      const all = [...document.querySelectorAll<HTMLElement>(rows)];
      const at = all.indexOf(target);
      // Arrows scroll the page until a row has the focus.
      const step = STEPS[event.key.toLowerCase()] ?? (at >= 0 ? ARROWS[event.key] : undefined);
      const to = event.key === '/' ? document.getElementById('search') : step && all[at < 0 ? 0 : at + step];
      if (!to) return;
      event.preventDefault();
      to.focus();
    }
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, [rows]);
  return (
    <p class="list-keys meta">
      <kbd>J</kbd> down · <kbd>K</kbd> up · <kbd>{hint[0]}</kbd> {hint[1]}
    </p>
  );
}
