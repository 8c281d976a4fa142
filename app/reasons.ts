export interface Explanation {
  says: string;
  next: string;
}

const explain = (says: string, next: string): Explanation => ({ says, next });

const RETRY = 'Try again later.';
const KEEP = 'Choose "Keep anyway" if you want the file as it is.';
const INCLUDE = 'Add a + filter, or choose "Include", to copy it.';
const OVERRULE = 'Choose "Include" to copy it.';
const RAISE = 'Raise the limit and resume.';
const ACCEPT = 'Compare the two, and take the new version if it is right.';
const NOTHING = 'Nothing to do: the fault is on the site.';

/** The request or its body failed. */
const FETCH = {
  'host-not-found': explain('No site has this name', 'Check the spelling and your connection.'),
  'connection-refused': explain('The server refused the connection', 'Check the address, or try again later.'),
  'network-down': explain('The network is unreachable', 'Check your connection, then resume.'),
  'connection-lost': explain('The connection broke', RETRY),
  timeout: explain('The server took too long to answer', 'Try again later, or raise the timeout.'),
  'cut-short': explain('The download ended before it was complete', RETRY),
  'corrupt-body': explain('The server sent damaged data', RETRY),
  'bad-response': explain('The server did not answer as a website does', 'Check the address and its port.'),
  certificate: explain("The site's certificate cannot be trusted", 'If you know the site, trust its host explicitly.'),
  proxy: explain('The proxy did not pass the request on', 'Check the proxy address and its password.'),
  'private-address': explain(
    'A public site pointed at a private network',
    'Copy that address on its own if it is yours.',
  ),
  'credentials-unused': explain(
    'Your sign-in, cookies, headers or password would go unused',
    'If you trust that address with them, start from it.',
  ),
  'archive-damaged': explain('The archive is cut short or damaged there', 'Update the copy to get it from the site.'),
  stopped: explain('The copy was stopped', 'Resume it.'),
};

/** The server answered, but not with the file. */
const ANSWER = {
  'not-found': explain(
    'The site has no such page',
    'If you typed the address, check it. Otherwise the fault is on the site.',
  ),
  forbidden: explain('The site refused access', 'Sign in, if you have an account there.'),
  'sign-in': explain('The site asks for a sign-in', 'Sign in, then try again.'),
  'bot-challenge': explain('The site checks that visitors are human', "Ask the site's owner for access."),
  'server-busy': explain(
    'The site was too busy, or down for maintenance',
    'Try again later, perhaps with the Gentle setting.',
  ),
  'server-error': explain('The site had an error of its own', RETRY),
  'http-error': explain('The site turned the request down', 'Open the address in a browser to see why.'),
  'redirect-loop': explain('The address redirects without end', NOTHING),
  'bad-redirect': explain('The address redirects to something that is not a web address', NOTHING),
  'robots-unreachable': explain("The site's robots.txt could not be read, so nothing there may be copied", RETRY),
  'cannot-save': explain('The file could not be written', 'Check the folder, then try again.'),
  'past-size-limit': explain("Larger than Sitefold's own limit for one file", 'Set a higher limit for one file.'),
  'past-time-limit': explain('It declared no size, and had not ended in the time allowed', 'Allow more time.'),
  'same-notice': explain('Many addresses answered with this same short page', 'Try again later, or accept it.'),
  'sitemap-unread': explain('A sitemap could not be read, so pages that nothing links to may be missing', RETRY),
  'data-failed': explain("A request of the page's scripts failed, so it may show an error", RETRY),
  'render-failed': explain("No browser finished running the page's scripts, so it may be blank", RETRY),
};

const SKIPPED = {
  'out-of-scope': explain('Outside the part of the site you chose', INCLUDE),
  filter: explain('Left out by a filter', 'Change the filter to copy it.'),
  depth: explain('More links away than the depth limit', RAISE),
  robots: explain("The site's robots.txt keeps copiers out", 'If you have permission, turn robots.txt off.'),
  'sign-out': explain('Following it would sign you out', INCLUDE),
  'may-act': explain(
    'Following it may change something on the site',
    'Include it only if you know that it just shows a page.',
  ),
  clutter: explain('A view or a tool of the site, and no page of its own', OVERRULE),
  endless: explain('Part of a calendar or a list that kept giving nothing new', OVERRULE),
  'same-as-canonical': explain('The same as the page that it names as its original', OVERRULE),
  'page-elsewhere': explain('Named like a file, but a page outside the part you chose', INCLUDE),
  'file-elsewhere': explain('Another site did not hand over this linked file', 'Nothing to do: the link stays live.'),
  'too-much-elsewhere': explain('Linked files from other sites would take more than 1 GB', OVERRULE),
  'repeating-path': explain('The path grows by repeating itself', INCLUDE),
  'repeats-parent': explain('The same page again, at a deeper path', INCLUDE),
  'nested-too-deep': explain('Embedded too deeply in other sites', INCLUDE),
  'address-too-long': explain('The address is too long to be real', NOTHING),
  'page-limit': explain('The page limit was reached', RAISE),
  'size-limit': explain('The size limit was reached', RAISE),
  'file-too-large': explain('Larger than the limit for one file', RAISE),
  'live-stream': explain('A live stream, which never ends', INCLUDE),
  undone: explain('Not yet copied at the run that you went back to', 'Update the copy, or choose "Include".'),
  'by-user': explain('You skipped it', INCLUDE),
  pruned: explain('No longer on the site, and removed at your request', INCLUDE),
  'not-archived': explain(
    'Not in the archive that this copy was made from',
    'Update the copy to get it from the site.',
  ),
  'wrong-guess': explain('A script seemed to name this file, but the site has none', 'Nothing to do.'),
};

/** The type gate's rejections. */
const REJECTED = {
  'html-instead': explain('A web page arrived in place of the file', KEEP),
  'sign-in-instead': explain('A sign-in form arrived in place of the file', 'Sign in, then try again.'),
  'text-instead': explain('Text, or nothing, arrived in place of the file', KEEP),
  'disguised-program': explain('A program arrived, labelled as something else', 'Keep it only if you trust the site.'),
  'cannot-embed': explain('This kind of file cannot work where the page uses it', KEEP),
  'binary-instead': explain('Unreadable data arrived in place of a page, style or script', KEEP),
  'type-not-allowed': explain('Not one of the file types you allowed', 'Allow this type to copy it.'),
};

const SITEMAP = {
  'foreign-host': explain('On another host than its sitemap', 'Choose "Allow this host" if it is part of the site.'),
  'not-an-address': explain('Not a web address', NOTHING),
  'not-a-sitemap': explain('Not a sitemap, so it was treated as an ordinary document', 'Check the sitemap address.'),
  'damaged-sitemap': explain('The sitemap is damaged; the entries before the damage were used', NOTHING),
  'too-many-entries': explain('The sitemap has more than 50,000 entries; the rest were not read', NOTHING),
  'sitemap-too-large': explain('The sitemap is larger than 64 MiB; the rest was not read', NOTHING),
  'index-too-deep': explain('Sitemap indexes are nested more than 4 deep', 'Name the inner sitemap directly.'),
};

/** Why an update kept a saved file, and what a check of the folder found. */
const KEPT = {
  'lost-text': explain('The new version lacks most of what the saved one has', ACCEPT),
  'same-page': explain('Different files turned into this same one', ACCEPT),
  'other-site': explain('The new version shares nothing with the saved page or its site', ACCEPT),
  'other-kind': explain('Another kind of file arrived', ACCEPT),
  'redirects-for-now': explain('The address leads to another page for now', ACCEPT),
  'error-page': explain('An error or an empty page arrived', 'Update the copy again.'),
  edited: explain('You have edited this file, so it was left as it is', "Take the site's version if you want it back."),
  'version-lost': explain('That version was changed or deleted in the folder', 'Choose another version.'),
  moved: explain('The address now leads elsewhere, so the saved page was kept', 'Prune it if you no longer want it.'),
  'file-missing': explain('The saved file is gone from the folder', 'Repair the copy.'),
  'file-in-use': explain(
    'Another program has the file open, so it could not be changed',
    'Close it, then repair the copy.',
  ),
  'file-damaged': explain('The saved file is not as it was written', 'Repair the copy.'),
  'link-broken': explain('A link in a saved page does not lead to its file', 'Repair the copy.'),
  'maybe-as-guest': explain('It may have come while you were signed out', 'Sign in, then resume.'),
  'fails-offline': explain(
    'Opened from the folder, the page shows less than it did on the site',
    'Compare the two pictures. The page may need something that your rules left out, or that only the site can answer.',
  ),
  'archive-unreadable': explain(
    'Part of the archive could not be read',
    'Update the copy to get the rest from the site.',
  ),
  'scripts-left-out': explain(
    'Saved as it looked, without its scripts, which spoil it offline',
    'Its text is all there. Its menus and buttons work only on the site.',
  ),
  'not-fetched': explain('Not copied yet', 'Resume the copy.'),
};

/** Every stable reason code, with the words that the terminal and the window both show. */
export const REASONS = { ...FETCH, ...ANSWER, ...SKIPPED, ...REJECTED, ...SITEMAP, ...KEPT };

export type Reason = keyof typeof REASONS;
export type SkipReason = keyof typeof SKIPPED;
export type RejectReason = keyof typeof REJECTED;
export type SitemapReason = keyof typeof SITEMAP;

/** Failures that a visitor to the original site would meet too. They are not gaps in the copy. */
export const BROKEN_ON_SITE: readonly Reason[] = ['not-found', 'redirect-loop', 'bad-redirect'];

/** Links that are followed only after the user has been told what that may do. */
export const mayAct = (reason: Reason | null): boolean => reason === 'may-act' || reason === 'sign-out';

export const ACTING_WARNING =
  'Sitefold will ask for this address once, in your name. That may delete, change or send something on the site, or sign you out, and cannot be undone from here.';

export interface Failure {
  reason: Reason;
  /** What is particular to this case, such as the certificate's fault. Never holds a secret. */
  detail?: string;
  status?: number;
}

const UNREACHABLE: readonly Reason[] = [
  'host-not-found',
  'connection-refused',
  'network-down',
  'connection-lost',
  'timeout',
  'proxy',
];

/** Whether a failure says nothing about the address, only that its server was out of reach. */
export const isUnreachable = ({ reason }: Failure): boolean => UNREACHABLE.includes(reason);

/** Failures that a later run tries again unasked. */
export const PASSING: readonly Reason[] = [
  ...UNREACHABLE,
  'cut-short',
  'corrupt-body',
  'server-busy',
  'server-error',
  'robots-unreachable',
  'cannot-save',
  'certificate',
];
