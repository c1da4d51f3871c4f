import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Longer than the gap in a double tap or between typed letters, and shorter than anyone takes to read a request. */
const STILL_MS = 500;

const isTyping = ({ target }: Event): boolean =>
  target instanceof Element && target.closest('input, select, textarea, dialog') !== null;

/**
 * Passes on single keys, and says whether the page is `still`: in view for a moment, with no letter typed. Until then,
 * a key or a tap was meant for something else, such as the request before. `paused` is for a dialog over the page.
 */
export function useKeys(onKey: (key: string, still: boolean) => void, paused: boolean): boolean {
  const [still, setStill] = useState(false);
  const latest = useRef(onKey);
  latest.current = onKey;

  useLayoutEffect(() => {
    let timer: number | undefined;
    let isStill = false;
    function become(next: boolean): void {
      isStill = next;
      setStill(next);
    }
    function waitAgain(): void {
      clearTimeout(timer);
      become(false);
      if (!paused && !document.hidden) timer = window.setTimeout(become, STILL_MS, true);
    }
    function onKeyDown(event: KeyboardEvent): void {
      if (!/^\S$/u.test(event.key)) return;
      const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || paused || isTyping(event));
      if (isPlain) {
        // Or the letter would land in a field that the key opens.
        if (/^[a-z]$/i.test(event.key)) event.preventDefault();
        latest.current(event.key.toLowerCase(), isStill);
      }
      waitAgain();
    }
    const stopper = new AbortController();
    const { signal } = stopper;
    document.addEventListener('keydown', onKeyDown, { signal });
    document.addEventListener('click', () => isStill || waitAgain(), { signal });
    document.addEventListener('visibilitychange', waitAgain, { signal });
    waitAgain();
    return () => {
      stopper.abort();
      clearTimeout(timer);
    };
  }, [paused]);
  return still;
}
