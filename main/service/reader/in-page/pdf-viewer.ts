/** Shows the PDF that `<main>` names. The fragment says where: `#page=3&search=word`. */
import { getDocumentProxy, registerImageDecoders } from 'unpdf';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf['getPage']>>;

/** In CSS pixels, as in the stylesheet. */
const WIDEST_SHEET = 900;

const main = document.querySelector('main') as HTMLElement;
const asked = (name: string): string => new URLSearchParams(location.hash.slice(1)).get(name) ?? '';

/** Marks the words on the pages that are drawn, and returns where they first stand on `sheet`. */
function mark(sheet?: Element): Element | undefined {
  const words = asked('search');
  const ranges = [...(words ? main.querySelectorAll('.text span') : [])].flatMap(({ firstChild: text }) =>
    [...(text?.nodeValue ?? '').matchAll(new RegExp(RegExp.escape(words), 'gi'))].map(({ index }) => {
      const range = new Range();
      range.setStart(text as Text, index);
      range.setEnd(text as Text, index + words.length);
      return range;
    }),
  );
  CSS.highlights.set('found', new Highlight(...ranges));
  return (
    ranges.find(({ startContainer }) => sheet?.contains(startContainer))?.startContainer.parentElement ?? undefined
  );
}

/** Unseen text over the page's picture, to select, find and read aloud. It is sized in shares of the page's width. */
async function textOver(page: Page): Promise<HTMLElement> {
  const viewport = page.getViewport({ scale: 1 });
  const share = (length: number): string => `${(100 * length) / viewport.width}cqw`;
  const ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;
  ruler.font = '100px sans-serif';
  const layer = Object.assign(document.createElement('div'), { className: 'text' });
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item)) continue;
    const { a, b, c, d, e, f } = new DOMMatrix(viewport.transform).multiply(new DOMMatrix(item.transform));
    const size = Math.hypot(c, d);
    const stretch = (100 * item.width) / (size * ruler.measureText(item.str).width) || 1;
    const span = layer.appendChild(Object.assign(document.createElement('span'), { textContent: item.str }));
    const transform = `rotate(${Math.atan2(b, a)}rad) scaleX(${stretch}) translateY(-0.85em)`;
    Object.assign(span.style, { left: share(e), top: share(f), fontSize: share(size), transform });
    if (item.hasEOL) layer.append(document.createElement('br'));
  }
  return layer;
}

async function draw(pdf: Pdf, sheet: HTMLElement): Promise<void> {
  const canvas = document.createElement('canvas');
  sheet.replaceChildren(canvas);
  const page = await pdf.getPage(Number(sheet.dataset.page));
  const { width, height } = page.getViewport({ scale: 1 });
  sheet.style.aspectRatio = `${width} / ${height}`;
  const viewport = page.getViewport({ scale: (WIDEST_SHEET / width) * devicePixelRatio });
  Object.assign(canvas, { width: viewport.width, height: viewport.height });
  const [text] = await Promise.all([textOver(page), page.render({ canvas, viewport }).promise]);
  canvas.after(text);
  page.cleanup();
}

async function show(): Promise<void> {
  registerImageDecoders();
  const pdf = await getDocumentProxy(new Uint8Array(await (await fetch(main.dataset.src as string)).arrayBuffer()));
  const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
  const drawn = new Map<Element, Promise<void>>();
  const drawOnce = (sheet: HTMLElement): Promise<void> => {
    if (!drawn.has(sheet))
      drawn.set(
        sheet,
        draw(pdf, sheet).catch(() => {}),
      );
    return drawn.get(sheet) as Promise<void>;
  };
  // Only the pages near the screen hold a picture.
  const nearby = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        if (isIntersecting) void drawOnce(target as HTMLElement).then(() => mark());
        else if (drawn.delete(target)) target.replaceChildren();
      }
    },
    { root: document, rootMargin: '100% 0px' },
  );
  for (let number = 1; number <= pdf.numPages; number++) {
    const sheet = main.appendChild(document.createElement('section'));
    sheet.dataset.page = String(number);
    sheet.ariaLabel = `Page ${number} of ${pdf.numPages}`;
    sheet.style.aspectRatio = `${width} / ${height}`;
    nearby.observe(sheet);
  }
  async function goToPage(): Promise<void> {
    const sheet = main.children[Number(asked('page')) - 1] as HTMLElement | undefined;
    if (!sheet) return;
    sheet.scrollIntoView();
    await drawOnce(sheet);
    const found = mark(sheet);
    if (found && found.getBoundingClientRect().bottom > innerHeight) found.scrollIntoView({ block: 'center' });
  }
  addEventListener('hashchange', goToPage);
  await goToPage();
}

show().catch(({ name }: Error) => {
  const why = name === 'PasswordException' ? 'needs a password' : 'is damaged';
  main
    .appendChild(document.createElement('p'))
    .append(`This PDF ${why}. To try it in another program, choose “Show in folder” in the copy’s menu.`);
});
