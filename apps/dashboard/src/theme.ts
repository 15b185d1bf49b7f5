import { createTheme, type CSSVariablesResolver, type MantineThemeOverride } from '@mantine/core';
import { t } from './language';

export const theme = (): MantineThemeOverride =>
  createTheme({
    primaryColor: 'violet',
    primaryShade: 6,
    defaultRadius: 'md',
    cursorType: 'pointer',
    respectReducedMotion: true,
    fontFamily:
      'system-ui, -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif',
    headings: {
      fontWeight: '650',
      sizes: { h1: { fontSize: '1.6rem' }, h2: { fontSize: '1.15rem' }, h3: { fontSize: '1rem' } },
    },
    colors: {
      violet: [
        '#f5f3ff',
        '#ede9fe',
        '#ddd6fe',
        '#c4b5fd',
        '#b6a0fb',
        '#8b5cf6',
        '#7c3aed',
        '#6d28d9',
        '#5b21b6',
        '#4c1d95',
      ],
      red: [
        '#fef2f2',
        '#fee2e2',
        '#fecaca',
        '#fca5a5',
        '#fb9494',
        '#ef4444',
        '#c81e1e',
        '#b91c1c',
        '#991b1b',
        '#7f1d1d',
      ],
      dark: [
        '#f1edfd',
        '#d6cff0',
        '#b6abd9',
        '#9a8dc4',
        '#46357a',
        '#382a66',
        '#2a1e52',
        '#1f1540',
        '#160e30',
        '#100a24',
      ],
    },
    components: {
      Card: { defaultProps: { withBorder: true, padding: 'lg' } },
      Badge: { defaultProps: { variant: 'default', tt: 'none', fw: 500 } },
      Modal: {
        defaultProps: { size: 'lg', closeButtonProps: { 'aria-label': t('Close') } },
        styles: { title: { fontWeight: 650 } },
      },
      Notification: {
        defaultProps: { closeButtonProps: { 'aria-label': t('Close') } },
        styles: { description: { color: 'var(--mantine-color-text)' } },
      },
      Menu: { defaultProps: { withInitialFocusPlaceholder: false } },
      NavLink: { defaultProps: { bdrs: 'md' } },
      NumberInput: { defaultProps: { hideControls: true } },
      Textarea: { defaultProps: { autosize: true } },
      Select: { defaultProps: { allowDeselect: false, clearButtonProps: { 'aria-label': t('Clear') } } },
      FileInput: { defaultProps: { clearButtonProps: { 'aria-label': t('Clear') } } },
      PasswordInput: {
        defaultProps: { visibilityToggleButtonProps: { 'aria-label': t('Show the password') } },
      },
    },
  });

/** Every text colour here keeps a contrast of 4.5 on its backgrounds. */
export const colourVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#5f5877',
    '--mantine-color-placeholder': '#746d8c',
    '--mantine-color-default-border': '#ddd6fe',
    '--page': '#f5f3ff',
    '--good': '#166534',
    '--good-fill': '#dcfce7',
    '--warn': '#8a4208',
    '--warn-fill': '#fef3c7',
    '--bad': '#b91c1c',
    '--bad-fill': '#fee2e2',
    '--off': '#4b5563',
    '--off-fill': '#e5e7eb',
  },
  dark: {
    '--mantine-color-error': '#fca5a5',
    '--page': '#160e30',
    '--good': '#86efac',
    '--good-fill': '#123d28',
    '--warn': '#fcd34d',
    '--warn-fill': '#48300d',
    '--bad': '#fca5a5',
    '--bad-fill': '#4f1a28',
    '--off': '#d1d5db',
    '--off-fill': '#3c3a4d',
  },
});
