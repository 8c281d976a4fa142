import { type CSSVariablesResolver, createTheme } from '@mantine/core';

const SANS = '"Inter Variable", system-ui, sans-serif';

export const theme = createTheme({
  fontFamily: SANS,
  fontSizes: { xs: '0.75rem', sm: '0.875rem', md: '0.9375rem', lg: '1.0625rem', xl: '1.25rem' },
  headings: {
    fontFamily: SANS,
    fontWeight: '620',
    sizes: {
      h1: { fontSize: '1.625rem', lineHeight: '1.25' },
      h2: { fontSize: '1.25rem', lineHeight: '1.3' },
      h3: { fontSize: '0.9375rem', lineHeight: '1.4' },
    },
  },
  colors: {
    // biome-ignore format: a scale reads best on one line
    brand: ['#e9f7f4', '#d2eee9', '#a5ddd4', '#72cabd', '#43b5a6', '#219d8f', '#12867b', '#0d756c', '#0b625b', '#094e49'],
    // biome-ignore format: a scale reads best on one line
    gray: ['#f6f7f7', '#eff1f1', '#e4e8e8', '#d9dede', '#c5cccc', '#a0aaaa', '#5c6868', '#475252', '#2f3939', '#1b2323'],
    // biome-ignore format: a scale reads best on one line
    dark: ['#e3e9e9', '#c0caca', '#9aa7a7', '#738080', '#414e4e', '#2a3333', '#212929', '#191f1f', '#121717', '#0d1111'],
  },
  black: '#1b2323',
  primaryColor: 'brand',
  primaryShade: 7,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    Button: { defaultProps: { fw: 560 } },
    // Fields that stand in pairs line up only with their help below them.
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] } },
    Modal: {
      defaultProps: {
        centered: true,
        radius: 'lg',
        padding: 'lg',
        overlayProps: { backgroundOpacity: 0.4, color: '#0d1111', blur: 2 },
        closeButtonProps: { 'aria-label': 'Close' },
      },
    },
    // A gliding bar would have the window drawing without a break, on cores that the job needs.
    Progress: { defaultProps: { transitionDuration: 0 } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Tooltip: { defaultProps: { openDelay: 400, fz: 'xs', events: { hover: true, focus: true, touch: false } } },
  },
});

/** `--page` lies behind the panels. Each tone has a text colour and a wash that keep a 4.5:1 contrast. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--page': '#f6f7f7',
    '--line': '#e4e8e8',
    '--hover': '#eff1f1',
    '--icon-tile': '#ffffff',
    '--good': '#0b625b',
    '--good-wash': '#e2f4f0',
    '--warn': '#7d4a00',
    '--warn-wash': '#fdf2dc',
    '--bad': '#b3261e',
    '--bad-wash': '#fdecea',
    '--mantine-color-error': '#b3261e',
    '--mantine-color-placeholder': '#6b7777',
  },
  dark: {
    '--page': '#121717',
    '--line': '#2a3333',
    '--hover': '#242d2d',
    '--icon-tile': '#4d5a5a',
    '--good': '#72cabd',
    '--good-wash': '#15302d',
    '--warn': '#f0c074',
    '--warn-wash': '#332a17',
    '--bad': '#ffa399',
    '--bad-wash': '#3a201e',
    '--mantine-color-error': '#ffa399',
    '--mantine-color-placeholder': '#8a9797',
    '--mantine-color-anchor': '#72cabd',
  },
});
