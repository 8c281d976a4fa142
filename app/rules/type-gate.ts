import type { LinkUse } from '../link-use.ts';
import type { RejectReason } from '../reasons.ts';
import { extensionFits, isOftenMislabelled, typeOfExtension } from './file-types.ts';
import { matchesWildcard } from './glob.ts';
import {
  canonicalType,
  HTML,
  hasSignature,
  isCode,
  isPageType,
  isProgram,
  isTextType,
  PLAIN_TEXT,
  SVG,
  UNKNOWN_BINARY,
  XHTML,
} from './type-names.ts';

/** What is said about a download, apart from its bytes. */
export interface Claims {
  /** The header's bare type, as sent. */
  declared: string | null;
  /** Of the name in Content-Disposition, or else in the address. */
  extension: string;
  use: LinkUse;
}

/** What a download is. The gate, the saved name and the choice of parser all go by `type`. */
export interface Detection extends Claims {
  type: string;
  /** What the bytes showed, before any hint narrowed it. `text` includes an empty body. */
  bytes: 'html' | 'text' | 'known-binary' | 'unknown-binary';
  /** From the header. */
  charset?: string;
  /** A ZIP container, whose type is only known once all of it is there. */
  provisional: boolean;
}

export type Judgement = { keep: true; renamed: boolean } | { keep: false; reason: RejectReason };

const specific = (type: string | undefined): string | undefined =>
  type === PLAIN_TEXT || type === UNKNOWN_BINARY ? undefined : type;

/** The type that the header claims. Servers say `text/plain` and `octet-stream` when they do not know. */
export const headerClaim = ({ declared }: Claims): string | undefined =>
  declared === null ? undefined : specific(canonicalType(declared));

export const extensionClaim = ({ extension }: Claims): string | undefined => specific(typeOfExtension(extension));

const isSigned = (type: string | undefined): boolean => type !== undefined && hasSignature(type);

/** Whether a claim promises a file that a page cannot stand in for. */
export const promisesFile = (type: string | undefined): boolean => isSigned(type) || isCode(type) || type === SVG;

/** Whether the link puts its target to a use that no page can serve. */
export const needsFile = (use: LinkUse): boolean => use !== 'page' && use !== 'frame' && use !== 'asset';

/** The binary types that work for each use. A use that is not here takes any. */
const WORKS_AS: Partial<Record<LinkUse, RegExp>> = {
  image: /^image\//,
  font: /^font\/|fontobject$/,
  media: /^(?:audio|video|image)\/|\/(?:ogg|mp4|x-shockwave-flash|vnd\.ms-asf)$/,
  script: /\/wasm$/,
  style: /^$/,
  manifest: /^$/,
};

function htmlFault(detection: Detection, signInForm: boolean): RejectReason | undefined {
  if (!isPageType(detection.type)) return undefined;
  const header = headerClaim(detection);
  const named = extensionClaim(detection);
  const fault = signInForm ? 'sign-in-instead' : 'html-instead';
  if (needsFile(detection.use) || promisesFile(header)) return fault;
  if (!promisesFile(named)) return undefined;
  // Wikis and code browsers have real pages at names such as File:Cat.jpg.
  if (!isPageType(header) || detection.use !== 'page') return fault;
  // An article called Node.js may well have a sign-in box in its margin.
  return signInForm && !isCode(named) ? fault : undefined;
}

function textFault(detection: Detection): RejectReason | undefined {
  const { type, use, extension } = detection;
  const header = headerClaim(detection);
  if (use === 'style' || use === 'script') return undefined;
  if (type === SVG && (use === 'image' || use === 'font' || extension === 'svgz')) return undefined;
  if ((use === 'image' || use === 'font') && !type.startsWith('image/')) return 'text-instead';
  const claim = [header, extensionClaim(detection)].find(isSigned);
  if (claim === undefined || (type === SVG && claim.startsWith('image/'))) return undefined;
  if (isOftenMislabelled(extension)) return undefined;
  // The name of an archive's or a picture's record, in a service that answers in JSON or XML.
  if (claim !== header && use === 'page' && header === type && !isPageType(type)) return undefined;
  return 'text-instead';
}

function binaryFault(detection: Detection): RejectReason | undefined {
  const { type, use } = detection;
  const named = extensionClaim(detection);
  if (isProgram(type)) {
    const isOther = (claim: string | undefined): boolean =>
      claim !== undefined && !isProgram(claim) && (hasSignature(claim) || isTextType(claim));
    const isNamedOther = isOther(named) || detection.extension === 'txt';
    if (needsFile(use) || isOther(headerClaim(detection)) || isNamedOther) return 'disguised-program';
  }
  // A stylesheet's url() or a lazy-loading attribute passes for a picture, whatever it rightly names.
  if (use === 'image' && named === type && /^(?:font|audio|video)\//.test(type)) return undefined;
  return WORKS_AS[use]?.test(type) === false ? 'cannot-embed' : undefined;
}

function unknownFault(detection: Detection): RejectReason | undefined {
  const claim = headerClaim(detection) ?? extensionClaim(detection);
  const { use } = detection;
  return use === 'style' || use === 'script' || isPageType(claim) || isCode(claim) ? 'binary-instead' : undefined;
}

function faultOf(detection: Detection, signInForm: boolean): RejectReason | undefined {
  switch (detection.bytes) {
    case 'html':
      return htmlFault(detection, signInForm);
    case 'text':
      return textFault(detection);
    case 'known-binary':
      return binaryFault(detection);
    case 'unknown-binary':
      return unknownFault(detection);
  }
}

/** An entry is a type or a glob of types. An extension, such as `pdf`, stands for its type. */
function allowedPatterns(allowTypes: readonly string[]): string[] {
  return allowTypes
    .flatMap((entry) => entry.split(','))
    .map((entry) => canonicalType(entry.replace(/;.*/, '')))
    .map((entry) => (entry.includes('/') ? entry : (typeOfExtension(entry.replace(/^\*?\./, '')) ?? entry)));
}

function isAllowed({ type, provisional }: Detection, allowTypes: readonly string[]): boolean {
  if (allowTypes.length === 0) return true;
  return allowedPatterns(allowTypes).some((pattern) => {
    // A container may still turn out to be any kind of document, though never a page, a picture or a PDF.
    if (provisional && !/^(?:text|image|audio|video|font)\/|\/(?:pdf|json)$/.test(pattern)) return true;
    return matchesWildcard(pattern.split('*'), type) || (type === XHTML && pattern === HTML);
  });
}

/** Whether the file gets another extension than the site led one to expect. */
function isRenamed(detection: Detection): boolean {
  const { type, extension, bytes } = detection;
  if (bytes === 'unknown-binary') return false;
  const header = headerClaim(detection);
  if (header === type && bytes !== 'known-binary') return false;
  if (extensionFits(type, extension)) return false;
  return extensionClaim(detection) !== undefined || (header !== undefined && header !== type);
}

/** Keeps or rejects a download. The reason is `type-not-allowed` only if nothing else is wrong with it. */
export function judgeType(
  detection: Detection,
  allowTypes: readonly string[],
  facts: { signInForm: boolean },
): Judgement {
  const reason = faultOf(detection, facts.signInForm);
  if (reason) return { keep: false, reason };
  if (!isAllowed(detection, allowTypes)) return { keep: false, reason: 'type-not-allowed' };
  return { keep: true, renamed: isRenamed(detection) };
}
