import type { Source } from './source.ts';
import type { TagReader } from './tag-reader.ts';
import { isRunnable, tidyText, visibleDialect, visibleTags } from './visible.ts';
import { wordSet } from './vocabulary.ts';

/** Elements that are content although they have no text. */
const CONTENT = wordSet('img picture video audio object embed iframe canvas svg input textarea');
const MOUNT_TAGS = wordSet('app-root ion-app router-outlet router-view');
const MOUNT_IDS =
  /^(root|app|application|(react|app|vue)-?(root|app)|q-app|__next|__nuxt|___gatsby|svelte|swagger-ui|redoc)$/;
const SHELL = visibleDialect([...CONTENT, ...MOUNT_TAGS, 'frameset'], ['id', 'src', 'type']);

const WAITING =
  /^\P{L}*((loading|please wait|initiali[sz]ing|chargement|cargando|carregando|caricamento|laden|lädt|wird geladen|загрузка|加载中|読み込み中)( (the )?(app|application|page|content|data|docs|en cours))?\P{L}*){1,2}$/iu;
const ASKS_FOR_SCRIPTS =
  /\b(please|need to|must) (enable|turn on|activate) javascript|^enable javascript|(requires|needs|without) javascript|javascript (is required|must be enabled|is disabled)/i;
const REDIRECTS = /\blocation(\.href)?\s*=[^=]|\blocation\.(replace|assign)\(/;
/** A shell may have a heading or a copyright line around its empty mount point. */
const MOST_TEXT_AROUND_MOUNT = 120;
const LONGEST_NOTICE = 300;
const LONGEST_REDIRECT = 1000;

const isMount = (tag: TagReader): boolean => MOUNT_TAGS.has(tag.name) || MOUNT_IDS.test(tag.keyword('id') ?? '');

/** Whether a page shows nothing of its own until its scripts have run. */
export function isScriptShell(source: Source): boolean {
  let textLength = 0;
  let hasContent = false;
  let waits = false;
  let hasEmptyMount = false;
  let loadsCode = false;
  let buildsInline = false;
  /** The mount point that is open and has had no text yet. */
  let mount: { name: string; depth: number } | undefined;

  for (const { tag, next } = visibleTags(source, SHELL); next(); ) {
    const text = tag.start > tag.textStart ? tidyText(source.text(tag.textStart, tag.start)) : '';
    if (text.length < LONGEST_NOTICE && (WAITING.test(text) || ASKS_FOR_SCRIPTS.test(text))) waits = true;
    else if (text !== '') {
      textLength += text.length;
      mount = undefined;
    }
    if (textLength > MOST_TEXT_AROUND_MOUNT || tag.name === 'frameset') return false;

    if (mount?.name === tag.name && tag.name !== '') {
      mount.depth += tag.closing ? -1 : 1;
      hasEmptyMount ||= mount.depth === 0;
    }
    if (tag.closing) continue;
    if (!mount && isMount(tag)) mount = { name: tag.name, depth: 1 };
    hasContent ||= CONTENT.has(tag.name);
    if (tag.name === 'script' && isRunnable(tag.keyword('type'))) {
      const code = source.view.toString('latin1', tag.end, tag.contentEnd).trim();
      if (tag.attribute('src') || tag.keyword('type') === 'module') loadsCode = true;
      else buildsInline ||= code.length > LONGEST_REDIRECT || (code !== '' && !REDIRECTS.test(code));
    }
  }
  if (textLength > 0) return hasEmptyMount && loadsCode;
  return (loadsCode || buildsInline) && (hasEmptyMount || waits || !hasContent);
}
