/** The page's markup, styles and code. */
export interface PageText {
  /** The directives of the Content-Security-Policy, which go between `head` and `body`. */
  readonly policy: string;
  readonly head: string;
  /** Up to the profile's data, which `tail` follows. */
  readonly body: string;
  readonly tail: string;
}

// The build defines this from `src/page`, and writes this module to `dist/viewer-page.js`.
declare const PAGE_TEXT: string;

export const pageText: PageText = JSON.parse(PAGE_TEXT);
