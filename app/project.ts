import { z } from 'zod';
import { filterProblem } from './rules/filters.ts';
import { sectionProblem } from './rules/sections.ts';
import { stripRuleProblem } from './rules/strip-query.ts';
import { hostAliasProblem } from './rules/url-key.ts';

const checkedList = (problemOf: (text: string) => string | undefined) =>
  z.array(
    z
      .string()
      .trim()
      .superRefine((text, context) => {
        const message = problemOf(text);
        if (message) context.addIssue({ code: 'custom', message });
      }),
  );
const textList = () => z.array(z.string().trim().min(1, 'must not be empty')).default([]);
const whole = (least: number) => z.int('must be a whole number').min(least, `must be at least ${least}`);
const limit = (least: number) => whole(least).nullable().default(null);

/** Everything that decides what a copy holds. It is shared with the folder, so it has no secrets. */
export const settingsSchema = z.strictObject({
  /** An address without a scheme is tried with https, then http. */
  startUrls: z.array(z.string().trim().min(1)).min(1, 'needs at least one address'),
  scope: z.enum(['page', 'section', 'site', 'domain']).default('section'),
  /** Narrows the scope. Unlike a filter, it never keeps a page from what it needs. */
  sections: checkedList(sectionProblem).default([]),
  filters: checkedList(filterProblem).default([]),
  depth: limit(0),
  /** Files that a copied page links to are saved wherever they are kept. */
  linkedFiles: z.boolean().default(true),
  /** Nothing is left out as clutter. */
  everything: z.boolean().default(false),
  /** The ids of Sitefold's own decisions that the user has overruled. */
  included: textList(),
  obeyRobots: z.boolean().default(true),

  stripQuery: checkedList(stripRuleProblem).default([]),
  keepTrackingKeys: z.boolean().default(false),
  foldUrls: z.boolean().default(true),
  hostAliases: checkedList(hostAliasProblem).default([]),

  allowTypes: textList(),

  readSitemaps: z.boolean().default(true),
  sitemapUrls: textList(),
  strictSitemaps: z.boolean().default(true),
  sniffSitemaps: z.boolean().default(false),
  /** Hosts that are in scope whole, and that any sitemap may speak for. */
  allowedHosts: textList(),

  /** The most requests at once to one host. Without it Sitefold finds the pace itself. */
  connections: limit(1),
  gentle: z.boolean().default(false),
  /** Bytes a second. */
  maxRate: limit(1),
  /** Seconds of silence before a request is given up. */
  timeout: z.number('must be a number').positive('must be more than 0').default(30),
  retries: whole(0).default(2),

  maxPages: limit(1),
  maxSize: limit(1),
  maxFileSize: limit(1),
  maxFileMinutes: limit(1),

  userAgent: z.string().trim().min(1).nullable().default(null),
  proxy: z.string().trim().min(1).nullable().default(null),
  /** Hosts whose certificates are accepted although they fail the check. */
  trustedHosts: textList(),
  render: z.enum(['auto', 'always', 'never']).default('auto'),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;

/** The contents of `.sitefold/project.json`. */
export const projectSchema = z.object({
  format: z.int(),
  /** Names this project's secrets and its card in the library, wherever the folder is moved. */
  id: z.uuid(),
  name: z.string(),
  createdAt: z
    .string()
    .refine((text) => !Number.isNaN(Date.parse(text)), 'is not a date')
    .overwrite((text) => (Number.isNaN(Date.parse(text)) ? text : new Date(text).toISOString())),
  settings: settingsSchema,
});

export type Project = z.output<typeof projectSchema>;
