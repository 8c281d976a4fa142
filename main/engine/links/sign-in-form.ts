import type { Source } from './source.ts';
import type { TagReader } from './tag-reader.ts';
import { tidyText, visibleDialect, visibleTags } from './visible.ts';
import { wordSet } from './vocabulary.ts';

const MARGINS = wordSet('aside nav header footer dialog');
const BOXES = wordSet('div section form ul td');
const MARGIN_NAMES = /(^|[\s_-])(side(bar)?|modal|popup|dropdown|widget|nav(bar)?|menu|header|footer|topbar)($|\s)/;
/** Their text belongs to the form, or leads away from the page. */
const CONTROLS = wordSet('a label button select legend');
const FORMS = visibleDialect(['a', 'input'], ['type', 'autocomplete', 'id', 'class', 'hidden']);

export const SAYS_SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|authenticat|password (required|protected)|session (has )?expired|anmeld|connexion|iniciar sesi|inloggen|accedi|вход|войти|登录|登入|ログイン|로그인/i;
const SAYS_OTHERWISE =
  /(change|reset|new|choose|set|update) (your |a )?password|sign[ -]?up|register|create (an |your )?account/i;

/** How much else a sign-in page may hold: more when its heading says what it is. */
const ROOM = { announced: { text: 1200, links: 60 }, unannounced: { text: 160, links: 8 } };
const MOST_OTHER_FIELDS = 3;

interface Form {
  passwords: number;
  otherFields: number;
  setsPassword: boolean;
  inMargin: boolean;
}

const newForm = (): Form => ({ passwords: 0, otherFields: 0, setsPassword: false, inMargin: false });

function opensMargin(tag: TagReader): boolean {
  if (MARGINS.has(tag.name)) return true;
  if (!BOXES.has(tag.name)) return false;
  return tag.attribute('hidden') !== undefined || MARGIN_NAMES.test(`${tag.keyword('id')} ${tag.keyword('class')}`);
}

function noteField(form: Form, input: TagReader, inMargin: boolean): void {
  const type = input.keyword('type') ?? 'text';
  if (type === 'password') {
    form.passwords++;
    form.setsPassword ||= input.keyword('autocomplete') === 'new-password';
    form.inMargin = inMargin;
  } else if (/^(text|email|tel|number|date)$/.test(type)) form.otherFields++;
}

/** Whether a page is essentially a sign-in form: not content with a login box beside it, nor a new password's form. */
export function isSignInForm(source: Source, title = ''): boolean {
  const forms = [newForm()];
  let headings = title;
  let textLength = 0;
  let links = 0;
  let margin: { name: string; depth: number } | undefined;
  let inControl = false;
  let inHeading = false;

  for (const { tag, next } = visibleTags(source, FORMS); next(); ) {
    if (!margin && !inControl && tag.start > tag.textStart) {
      const text = tidyText(source.text(tag.textStart, tag.start));
      textLength += text.length;
      if (inHeading) headings += ` ${text}`;
      if (textLength > ROOM.announced.text) return false;
    }
    if (margin?.name === tag.name) {
      margin.depth += tag.closing ? -1 : 1;
      if (margin.depth === 0) margin = undefined;
    } else if (!margin && !tag.closing && opensMargin(tag)) margin = { name: tag.name, depth: 1 };

    if (CONTROLS.has(tag.name)) inControl = !tag.closing;
    if (tag.name === 'h1') inHeading = !tag.closing;
    if (tag.name === 'form') forms.push(newForm());
    if (tag.closing) continue;
    if (tag.name === 'a' && !margin) links++;
    if (tag.name === 'input') noteField(forms.at(-1) as Form, tag, margin !== undefined);
  }

  const announced = SAYS_SIGN_IN.test(headings);
  if (!announced && SAYS_OTHERWISE.test(headings)) return false;
  const room = announced ? ROOM.announced : ROOM.unannounced;
  const signsIn = (form: Form) =>
    form.passwords === 1 &&
    !form.setsPassword &&
    form.otherFields <= MOST_OTHER_FIELDS &&
    (announced || !form.inMargin);
  return textLength <= room.text && links <= room.links && forms.some(signsIn);
}
