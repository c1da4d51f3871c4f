import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/**
 * Whether the table in a box is too wide for it, and must show each row as a block. A field that is scrolled out of
 * sight would be approved unread.
 */
export function useStacking(): [box: RefObject<HTMLElement | null>, isStacked: boolean] {
  const box = useRef<HTMLElement>(null);
  const [isStacked, setStacked] = useState(false);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    // Once it is stacked it fits, so the width that it needed is remembered.
    let needed = 0;
    const observer = new ResizeObserver(() => {
      const { scrollWidth, clientWidth } = element;
      if (scrollWidth > clientWidth) needed = Math.max(needed, scrollWidth);
      setStacked(needed > clientWidth);
    });
    for (const part of [element, ...element.children]) observer.observe(part);
    return () => observer.disconnect();
  }, []);
  return [box, isStacked];
}
