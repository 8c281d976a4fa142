import type { Application } from './application.ts';
import { leaveOut, viewByKey, viewByValue, WHOLE_HOST } from './rule-makers.ts';

export const blogger: Application = {
  id: 'blogger',
  name: 'a Blogger blog',
  promise: 'Each post will be saved once, without its feed and its mobile view.',
  signs: { generator: /^blogger$/i, markup: /<link[^<>]*\/\/www\.blogger\.com\/(?:static|dyn-css|feeds)\// },
  locate: () => WHOLE_HOST,
  rules: [
    leaveOut('feed', /^feeds\/(?:\d+\/comments|posts\/default\/-)\//),
    leaveOut('tools', /^b\/|^search\?(?:.*&)?q=/),
    // Paging back gives the same posts as paging on, cut at other places.
    leaveOut('sort', /^search.*[?&]reverse-paginate=true/),
    viewByKey('duplicate', 'showComment', 'm'),
    viewByValue('duplicate', 'm', '0 1'),
    viewByKey('share', 'spref'),
  ],
};
