import { BROKEN_ON_SITE } from '../../../app/reasons.ts';
import { SCRIPTS_SCHEMA } from './scripts.ts';

/** The version of `project.json` and of the store. docs/format.md describes it. */
export const FORMAT_VERSION = 2;

const brokenOnSite = BROKEN_ON_SITE.map((reason) => `'${reason}'`).join(', ');

export const isPage = (row: string): string => `(${row}.type IS 'text/html' OR ${row}.type IS 'application/xhtml+xml')`;

const tally = (row: 'new' | 'old', sign: '+' | '-'): string => `
  UPDATE tallies SET
    count = count ${sign} 1,
    queued = queued ${sign} (${row}.queued > 0),
    pages = pages ${sign} ${isPage(row)},
    renamed = renamed ${sign} ${row}.renamed,
    bytes = bytes ${sign} ${row}.bytes
  WHERE category = ${row}.category;`;

export const TALLY_TRIGGERS = `
CREATE TRIGGER tally_insert AFTER INSERT ON addresses BEGIN ${tally('new', '+')} END;
CREATE TRIGGER tally_delete AFTER DELETE ON addresses BEGIN ${tally('old', '-')} END;
CREATE TRIGGER tally_update AFTER UPDATE OF folded, queued, state, reason, type, renamed, bytes ON addresses
  BEGIN ${tally('old', '-')} ${tally('new', '+')} END;`;

/** The tables that hold versions. */
export const VERSION_TABLES = `
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  at INTEGER NOT NULL,
  open INTEGER NOT NULL,
  force INTEGER NOT NULL DEFAULT 0,
  lastId INTEGER NOT NULL,
  target INTEGER,
  undone INTEGER NOT NULL DEFAULT 0,
  settings TEXT
);
CREATE TABLE bodies (
  id INTEGER PRIMARY KEY,
  hash BLOB UNIQUE,
  size INTEGER NOT NULL,
  checksum INTEGER,
  file TEXT,
  coding TEXT,
  bytes BLOB
);
CREATE TABLE captures (
  id INTEGER PRIMARY KEY,
  address INTEGER NOT NULL,
  run INTEGER NOT NULL,
  form TEXT NOT NULL,
  body INTEGER,
  snapshot INTEGER,
  trouble TEXT,
  status INTEGER,
  askedUrl TEXT,
  declared TEXT,
  type TEXT,
  firstBytes TEXT,
  renamed INTEGER NOT NULL,
  fileName TEXT,
  title TEXT,
  fetchedAt INTEGER,
  headers TEXT NOT NULL
);
CREATE INDEX versions ON captures (address);
CREATE INDEX plain_files ON captures (body) WHERE form IN ('file', 'edit');
CREATE TABLE offers (id INTEGER PRIMARY KEY, capture INTEGER, redirectTo INTEGER, status INTEGER, reason TEXT, detail TEXT);
CREATE TABLE changes (
  run INTEGER NOT NULL,
  id INTEGER NOT NULL,
  kind TEXT,
  reason TEXT,
  amount INTEGER NOT NULL DEFAULT 0,
  movedFrom INTEGER,
  altered INTEGER NOT NULL DEFAULT 0,
  wasState TEXT NOT NULL,
  wasReason TEXT,
  wasStatus INTEGER,
  wasCapture INTEGER,
  wasRedirectTo INTEGER,
  wasGone INTEGER NOT NULL,
  PRIMARY KEY (run, id)
) WITHOUT ROWID;
CREATE INDEX alterations ON changes (id, run) WHERE altered;`;

/** The columns are explained on the types in rows.ts. */
export const SCHEMA = `
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE addresses (
  id INTEGER PRIMARY KEY,
  url TEXT NOT NULL,
  key TEXT NOT NULL,
  origin TEXT NOT NULL,
  folded INTEGER NOT NULL DEFAULT 0,
  queued INTEGER NOT NULL DEFAULT 0,
  state TEXT NOT NULL,
  reason TEXT,
  detail TEXT,
  rule TEXT,
  use TEXT NOT NULL,
  source TEXT NOT NULL,
  referrer INTEGER,
  depth INTEGER NOT NULL,
  hops INTEGER NOT NULL,
  override TEXT,
  root TEXT,
  askedUrl TEXT,
  redirectTo INTEGER,
  status INTEGER,
  declared TEXT,
  type TEXT,
  firstBytes TEXT,
  renamed INTEGER NOT NULL DEFAULT 0,
  fileName TEXT,
  path TEXT,
  caselessPath TEXT,
  displaced INTEGER NOT NULL DEFAULT 0,
  bytes INTEGER NOT NULL DEFAULT 0,
  checksum INTEGER,
  capture INTEGER,
  title TEXT,
  fetchedAt INTEGER,
  gone INTEGER NOT NULL DEFAULT 0,
  category TEXT GENERATED ALWAYS AS (CASE
    WHEN folded AND state <> 'skipped' THEN 'folded'
    WHEN state = 'failed' AND reason IN (${brokenOnSite}) THEN 'broken'
    WHEN reason = 'wrong-guess' THEN 'unlisted'
    WHEN state IN ('redirected', 'twin') THEN 'unlisted'
    ELSE state END) STORED
);
CREATE UNIQUE INDEX leaders ON addresses (key) WHERE folded = 0;
CREATE INDEX variants ON addresses (key, url, state) WHERE folded = 1;
CREATE INDEX frontier ON addresses (origin, queued, id) WHERE queued > 0;
CREATE INDEX paths ON addresses (caselessPath) WHERE caselessPath IS NOT NULL;
CREATE INDEX categories ON addresses (category, id);
CREATE INDEX starts ON addresses (id) WHERE source = 'start';
CREATE INDEX displacements ON addresses (id) WHERE displaced = 1;
CREATE INDEX renamings ON addresses (id) WHERE renamed = 1;

CREATE TABLE tallies (
  category TEXT PRIMARY KEY,
  count INTEGER NOT NULL DEFAULT 0,
  queued INTEGER NOT NULL DEFAULT 0,
  pages INTEGER NOT NULL DEFAULT 0,
  renamed INTEGER NOT NULL DEFAULT 0,
  bytes INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO tallies (category) VALUES
  ('waiting'), ('saved'), ('skipped'), ('rejected'), ('failed'), ('broken'), ('folded'), ('unlisted'), ('dropped');
${TALLY_TRIGGERS}

CREATE TABLE documents (id INTEGER PRIMARY KEY, digest INTEGER, targets BLOB NOT NULL);

${VERSION_TABLES}

CREATE TABLE sitemaps (
  id INTEGER PRIMARY KEY,
  url TEXT NOT NULL UNIQUE,
  speaksFor TEXT NOT NULL,
  source TEXT NOT NULL,
  level INTEGER NOT NULL,
  done INTEGER NOT NULL DEFAULT 0,
  kept INTEGER NOT NULL DEFAULT 0,
  reason TEXT,
  detail TEXT
);
CREATE INDEX unread ON sitemaps (id) WHERE done = 0;
CREATE TABLE sitemap_drops (
  id INTEGER PRIMARY KEY,
  sitemap INTEGER NOT NULL,
  url TEXT NOT NULL,
  host TEXT NOT NULL,
  isSitemap INTEGER NOT NULL,
  reason TEXT NOT NULL,
  UNIQUE (sitemap, url)
);
CREATE INDEX foreign_drops ON sitemap_drops (host) WHERE reason = 'foreign-host';
CREATE TRIGGER tally_drop AFTER INSERT ON sitemap_drops
  BEGIN UPDATE tallies SET count = count + 1 WHERE category = 'dropped'; END;
CREATE TRIGGER tally_undrop AFTER DELETE ON sitemap_drops
  BEGIN UPDATE tallies SET count = count - 1 WHERE category = 'dropped'; END;

${SCRIPTS_SCHEMA}

CREATE TABLE robots (origin TEXT PRIMARY KEY, body BLOB NOT NULL, fetchedAt INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE cards (id TEXT PRIMARY KEY, card TEXT NOT NULL, dismissed INTEGER NOT NULL DEFAULT 0);
`;
