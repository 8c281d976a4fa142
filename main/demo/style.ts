export const STYLE = `
:root {
  color-scheme: dark;
  --night: #0a1028;
  --panel: #111a3d;
  --line: #28356b;
  --ink: #eef1ff;
  --dim: #aab4dc;
  --gold: #f4cf87;
}
* { box-sizing: border-box; }
body {
  margin: 0;
  background: url("/pictures/sky.svg") top center repeat-x, linear-gradient(#18235a, var(--night) 600px);
  color: var(--ink);
  font: 17px / 1.6 system-ui, sans-serif;
}
header, main, footer { max-width: 1040px; margin: auto; padding: 24px; }
header, nav, .brand {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  gap: 8px 24px;
}
footer { margin-top: 56px; border-top: 1px solid var(--line); color: var(--dim); font-size: 15px; }
h1, h2, .brand { font-family: Georgia, serif; font-weight: 400; line-height: 1.15; }
h1 { margin: 8px 0 16px; font-size: clamp(36px, 6vw, 60px); }
a { color: var(--gold); text-underline-offset: 3px; }
.brand, .card, nav a { color: inherit; text-decoration: none; }
.brand { gap: 10px; font-size: 22px; }
.eyebrow { margin: 32px 0 0; color: var(--gold); font-size: 13px; letter-spacing: 0.14em; text-transform: uppercase; }
.lead { max-width: 34em; color: var(--dim); font-size: 20px; }
.prose { max-width: 40em; }
.cards, .columns {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(280px, 1fr));
  gap: 24px;
  margin: 40px 0;
}
.card, .chart { overflow: hidden; border: 1px solid var(--line); border-radius: 14px; background: var(--panel); }
.card:hover { border-color: var(--gold); }
.card img, .chart { display: block; width: 100%; height: auto; }
.card h2, .card p { margin: 0 20px 10px; }
.card p { padding-bottom: 10px; color: var(--dim); font-size: 15px; }
`;
