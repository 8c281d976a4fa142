import { find, pieceFor } from './addresses.ts';
import { bytesOf } from './pieces.ts';

const sheets = new Map<string, Promise<string | undefined>>();

/** Puts a sprite sheet in the page, with a prefix before each of its ids. */
async function addSheet(value: string, prefix: string): Promise<string | undefined> {
  const piece = await pieceFor(value);
  if (!piece) return undefined;
  const sheet = new DOMParser().parseFromString(
    new TextDecoder().decode(bytesOf(piece)),
    'image/svg+xml',
  ).documentElement;
  // A sheet that is used by reference runs nothing, and its styles reach no further than itself.
  for (const element of [sheet, ...sheet.querySelectorAll('*')]) {
    if (/^(script|foreignObject)$/.test(element.localName)) element.remove();
    if (element.localName === 'style')
      element.textContent = `@scope {${element.textContent.replaceAll('url(#', `url(#${prefix}`)}}`;
    for (const attribute of [...element.attributes]) {
      const { localName, value: text } = attribute;
      if (localName.startsWith('on')) element.removeAttributeNode(attribute);
      else if (localName === 'id') attribute.value = prefix + text;
      else attribute.value = text.replace(localName === 'href' ? /^#/ : /(?<=url\(["']?)#/g, `#${prefix}`);
    }
  }
  sheet.setAttribute('style', 'position:absolute;width:0;height:0;overflow:hidden');
  sheet.setAttribute('aria-hidden', 'true');
  // Beside the body, which belongs to the page's scripts.
  document.documentElement.append(sheet);
  return prefix;
}

/** From a file, `<use>` cannot refer to another file. Gives the reference that shows the same symbol from within the page. */
export async function showSprite(value: string): Promise<string | undefined> {
  const [address = '', id = ''] = value.split('#');
  const [, , path] = (await find(address)) ?? [];
  if (!path) return undefined;
  if (!sheets.has(path)) sheets.set(path, addSheet(address, `sitefold${sheets.size}-`));
  const prefix = await sheets.get(path);
  return prefix && `#${prefix}${id}`;
}
