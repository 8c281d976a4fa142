import type { Application } from './application.ts';
import { leaveOut, viewByKey, viewByPath, WHOLE_HOST } from './rule-makers.ts';

export const shopify: Application = {
  id: 'shopify',
  name: 'a Shopify shop',
  promise: 'Each product will be saved once, without the cart and without sorted or filtered lists.',
  signs: { markup: /<script[^<>]*>[^<]*\bShopify\.shop = "/, headers: { 'powered-by': /^Shopify/, 'x-shopid': /\d/ } },
  locate: () => WHOLE_HOST,
  rules: [
    leaveOut('account', /^(?:[a-z]{2}(?:-[a-z]{2})?\/)?(?:cart|account|checkouts?|customer_authentication)(?:[/?]|$)/i),
    leaveOut('tools', /^(?:[a-z]{2}(?:-[a-z]{2})?\/)?search(?:\?|$)/i),
    viewByPath('feed', /\.(?:atom|oembed)$/),
    viewByPath('duplicate', /collections\/[^/]+\/(?=products\/.)/),
    viewByKey('sort', 'sort_by filter.*'),
    viewByKey('duplicate', 'variant pr_* _pos _sid _ss _psq _fid'),
  ],
};
