import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAddressList } from '../../app/address-list.ts';
import { addressProblem } from '../../app/addresses.ts';
import { readUrlList } from '../../main/engine/fetch/url-list.ts';

const asSaved = (text) => [
  Buffer.from(text),
  Buffer.from(`\ufeff${text.replaceAll('\n', ' \r\n\r\n')}`),
  Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  Buffer.from(text.replaceAll('\n', '\r'), 'latin1'),
];

const [a, b] = ['https://a.test/x,y?q=1;2', 'https://b.test/café'];

test.each([
  `# mine\n${a}\n${b}\n${a}\n`,
  `${a} ${b}`,
  `"${a}"\tFirst page\n"${b}"\tSecond`,
  `My sites\n\nTitle,URL,Seen\n"One,\ntwo","${a}",yes\n,,\n,${b},no\n`,
  `URL\n- ${a} # the first\n2. <${b}>,`,
  `Name,URL\n#1 guide,"${a}"\n# a remark\n#hashtag,${b}`,
  `Site,URL\nIntranet,${a}\nexample.com,${b}`,
  `Referrer;URL\nhttps://c.test/;"${a}"\nhttps://c.test/;${b}`,
  `Titel\tAdresse\nEins\t${a}\nZwei\t${b}`,
  `notes.zip\t${a}\nAmazon.com\t${b}`,
  `To read:\n${a} - The first, on Node.js\n${b} | example.com`,
  `* [First](${a})\n<li><a href="${b}">Second</a>`,
  `| Name | Link |\n|---|---|\n| One | ${a} |\n| Two | ${b} |`,
  `The first (${a}).\nSecond page: ${b} and no more`,
])('%j reads however it was saved', (text) => {
  for (const bytes of asSaved(text)) expect(readUrlList(bytes)).toEqual([a, b]);
});

test.each([
  ['a.test, b.test c.test', 'a.test b.test c.test'],
  ['a.test/one b.test/two?x=1,c.test', 'a.test/one b.test/two?x=1,c.test'],
  ['a.test/one,b.test/?p=1;b.test/?p=2', 'a.test/one b.test/?p=1 b.test/?p=2'],
  ['127.0.0.1:81/a 127.0.0.1:81/b localhost:82', '127.0.0.1:81/a 127.0.0.1:81/b localhost:82'],
  [
    'http://a.test/one,The first\nhttp://a.test/two,Second\nhttp://a.test/3/,third',
    'http://a.test/one http://a.test/two http://a.test/3/',
  ],
  ['http://a.test/one,first\nhttp://a.test/?p=2,second', 'http://a.test/one http://a.test/?p=2'],
  ['http://a.test/one|First\nhttp://a.test/two Second page', 'http://a.test/one http://a.test/two'],
  ['a.test – Example.com\nSecond,b.test\nThird: c.test/x', 'a.test b.test c.test/x'],
  ['Example.COM', 'Example.COM'],
  ['intranet', 'intranet'],
])('%j holds %s', (text, addresses) => {
  expect(readAddressList(text)).toEqual({ addresses: addresses.split(' '), unread: [] });
});

test.each([
  'http://a.test/my file.pdf',
  'http://a.test/?u=1,http://b.test/',
  'http://a.test/wiki/Washington,_D.C.',
  'http://a.test/wiki/Mercury_(planet)',
  'http://a.test/@51.5,-0.1,15z',
  'http://a.test/css?family=One|Two&fields=Name,Email',
  'http://a.test/page.html;jsessionid=1',
  'http://ann:p,w@a.test/',
])('%s is one address, alone or in a list', (address) => {
  expect(readAddressList(address).addresses).toEqual([address]);
  expect(readAddressList(`${address}\nb.test`).addresses).toEqual([address, 'b.test']);
});

test('a heading is marked and never taken for a host, and a file with such a line is refused', () => {
  const { addresses, unread } = readAddressList(`Recipes\n${a}\nNotes on example.com\nNode.js\nftp://c.test\n${b}`);
  expect([addresses, unread.map(({ line }) => line)]).toEqual([
    [a, b],
    [1, 3, 4, 5],
  ]);
  expect(() => readUrlList(Buffer.from(`${a}\n\nnot an address`))).toThrow(/Line 3.*not an address/);
  expect(() => readUrlList(Buffer.from('# nothing'))).toThrow(/no addresses/);
});

test('any text gives only addresses', async () => {
  const piece = fc.oneof(fc.string(), fc.webUrl(), fc.domain(), fc.constantFrom(...',;|\t\n "#', 'URL'));
  const holds = (pieces) => !readAddressList(pieces.join('')).addresses.some(addressProblem);
  await fc.assert(fc.property(fc.array(piece), holds), { seed: 1 });
});
