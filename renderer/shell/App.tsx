import { MantineProvider } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { ModalsProvider } from '@mantine/modals';
import { Notifications } from '@mantine/notifications';
import { lazy, Suspense, useEffect, useRef } from 'react';
import { Redirect, Route, Router, Switch } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { unseenSentence } from '../../app/schedule.ts';
import { onServiceEvent } from '../connection/index.ts';
import { Library } from '../library/Library.tsx';
import { openDropped, openFolder } from '../library/open-folder.ts';
import { announce, attempt } from '../shared/attempt.ts';
import { closeDialog } from '../shared/dialogs.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { useEnvironment } from '../state/queries.ts';
import { showLibrary, showWizard } from '../state/routes.ts';
import { cssVariables, theme } from '../theme.ts';
import { CrashGuard } from './CrashGuard.tsx';
import { openPreferences, TopBar } from './TopBar.tsx';

const Wizard = lazy(async () => ({ default: (await import('../wizard/Wizard.tsx')).Wizard }));
const CopyScreen = lazy(async () => ({ default: (await import('../copy/CopyScreen.tsx')).CopyScreen }));

const MENU_COMMANDS = {
  'new-copy': showWizard,
  'open-folder': openFolder,
  library: showLibrary,
  preferences: openPreferences,
};

export function App() {
  const chosenTheme = useEnvironment()?.preferences.theme;
  const [location] = useHashLocation();
  const main = useRef<HTMLElement>(null);
  const screen = location.split('/', 4).join('/');
  useEffect(() => void main.current?.scrollTo(0, 0), [screen]);
  useEffect(
    () =>
      onServiceEvent((event) => {
        if (event.kind === 'news') announce(`${event.name}: ${unseenSentence(event.pages)}`);
        if (event.kind !== 'menu') return;
        closeDialog();
        void attempt(MENU_COMMANDS[event.command]);
      }),
    [],
  );
  useWindowEvent('dragover', (event) => void (event.dataTransfer?.types.includes('Files') && event.preventDefault()));
  useWindowEvent('drop', (event) => {
    const file = event.dataTransfer?.files[0];
    // A field for a list of addresses or for cookies takes its own files.
    if (!file || event.defaultPrevented || (event.target as Element).matches('input[type=file]')) return;
    event.preventDefault();
    if (!document.querySelector('[role=dialog]')) void attempt(() => openDropped(file));
  });
  return (
    <MantineProvider
      theme={theme}
      cssVariablesResolver={cssVariables}
      defaultColorScheme="auto"
      forceColorScheme={chosenTheme === 'system' ? undefined : chosenTheme}
    >
      <ModalsProvider>
        <Router hook={useHashLocation}>
          <TopBar />
          <main ref={main}>
            <CrashGuard place={location}>
              <Suspense fallback={<Loading />}>
                <Switch>
                  <Route path="/" component={Library} />
                  <Route path="/new" component={Wizard} />
                  <Route path="/copy/:id/:view/:tab?">{(route) => <CopyScreen key={route.id} {...route} />}</Route>
                  <Redirect to="/" replace />
                </Switch>
              </Suspense>
            </CrashGuard>
          </main>
        </Router>
        <Notifications position="bottom-left" limit={3} />
      </ModalsProvider>
    </MantineProvider>
  );
}
