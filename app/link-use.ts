/** How a link was used. Everything but `page` is something a page needs in order to display. */
export type LinkUse = 'page' | 'frame' | 'image' | 'style' | 'script' | 'font' | 'media' | 'manifest' | 'asset';
