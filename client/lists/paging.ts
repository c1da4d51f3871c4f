import type { Page, Paging } from '../types.js';

/** Walks a list, fetching a page only when the last one is used up. */
export async function* everyItem<Item>(pageOf: (paging: Paging) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let pageToken: string | undefined;
  do {
    const page = await pageOf({ pageSize: 1000, pageToken });
    yield* page.items;
    pageToken = page.nextPageToken;
  } while (pageToken);
}
