import type { LinkUse } from '../../../app/link-use.ts';
import { extensionOf, typeOfExtension } from '../../../app/rules/file-types.ts';
import { partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import { type Claims, type Detection, extensionClaim, headerClaim } from '../../../app/rules/type-gate.ts';
import { HTML, isCompoundFile, isZipBased, PDF, UNKNOWN_BINARY, ZIP } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { afterNoise } from './markup.ts';
import { binaryTypeOf, signatureOf } from './signatures.ts';
import { asciiView, isText } from './text.ts';
import { type Finding, typeOfText } from './text-type.ts';

export type { Detection };

/** How much of a body `detect` wants, where the body is that long. */
export const HEAD_BYTES = 8192;

export interface Hints {
  contentType?: string;
  url: Address;
  use: LinkUse;
  /** From Content-Disposition. */
  fileName?: string;
}

const BARE_TYPE = /^[\s"']*([\w!#$&^.+-]+\/[\w!#$&^.+-]+)/;
const CHARSET = /;\s*charset\s*=\s*["']?([\w:.-]+)/i;
const PLAIN_PAGE = /^\s*<(?:!doctype html|html)[\s>]/i;
/** PDF readers look this far for the signature. */
const PDF_LEEWAY = 1024;

/** Lets a hint say which of the formats that share a container this is. */
function narrowed(type: string, claims: Claims): string {
  const hints = [extensionClaim(claims), headerClaim(claims)];
  const among = (isKind: (hint: string) => boolean): string => hints.find((hint) => hint && isKind(hint)) ?? type;
  if (type === ZIP) return among(isZipBased);
  if (type === 'application/x-cfb') return among(isCompoundFile);
  if (type === 'video/mp4' || type === 'video/webm') return among((hint) => hint === type.replace('video', 'audio'));
  return type;
}

async function examine(head: Buffer, claims: Claims): Promise<Finding> {
  const opening = head.toString('latin1', 0, PDF_LEEWAY);
  let signed = signatureOf(opening);
  if (signed === undefined && afterNoise(opening).startsWith('%PDF-')) signed = PDF;
  if (signed === undefined) {
    const view = asciiView(head);
    if (PLAIN_PAGE.test(view) || isText(head, view)) return typeOfText(view, claims, head.length < HEAD_BYTES);
  }
  const type = signed ?? (await binaryTypeOf(head));
  if (type === undefined || type === 'application/xml') return { type: UNKNOWN_BINARY, bytes: 'unknown-binary' };
  return { type: type === ZIP ? type : narrowed(type, claims), bytes: 'known-binary' };
}

/** Tells a download's type from the start of its decoded body. Hints narrow what the bytes say, but never overrule it. */
export async function detect(head: Buffer, { contentType = '', url, use, fileName }: Hints): Promise<Detection> {
  const declared = BARE_TYPE.exec(contentType)?.[1]?.toLowerCase() ?? null;
  const extension = extensionOf(fileName ?? percentDecoded(partsOf(url).path));
  const claims: Claims = { declared, extension, use };
  const charset = CHARSET.exec(contentType)?.[1];
  const isPlainPage = declared === HTML && PLAIN_PAGE.test(head.toString('latin1', 0, 64));
  const { type, bytes }: Finding = isPlainPage
    ? { type: HTML, bytes: 'html' }
    : await examine(head.subarray(0, HEAD_BYTES), claims);
  return { declared, extension, use, type, bytes, charset, provisional: type === ZIP };
}

/** Settles a provisional detection, once the whole file is on disk. */
export async function refine(detection: Detection, filePath: string): Promise<Detection> {
  if (!detection.provisional) return detection;
  const type = narrowed((await binaryTypeOf(filePath)) ?? ZIP, detection);
  // Any archive with a Java manifest counts as a JAR, yet one that is published as a ZIP is meant as one.
  const staysZip = type === 'application/java-archive' && typeOfExtension(detection.extension) === ZIP;
  return { ...detection, type: staysZip ? ZIP : type, provisional: false };
}
