import { MantineProvider } from '@mantine/core';
import { ModalsProvider } from '@mantine/modals';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, Suspense } from 'react';
import { BrowserRouter, Navigate, Route, Routes } from 'react-router';
import { queryClient } from './api/client';
import { useLanguage } from './language';
import { CrashBoundary } from './shell/crash-boundary';
import { Gate, Only } from './shell/gate';
import { screens } from './shell/screens';
import { colourVariables, theme } from './theme';

function routeOf({ path, openTo, Page }: (typeof screens)[number]): ReactNode {
  // A page may load its code on demand.
  const page = (
    <Suspense key={path}>
      <Page />
    </Suspense>
  );
  const element = openTo && openTo !== 'anyone' ? <Only who={openTo}>{page}</Only> : page;
  return <Route key={path} path={path} element={element} />;
}

export function App(): ReactNode {
  // A change of language renders everything below again, and keeps what was typed.
  useLanguage();
  return (
    <MantineProvider theme={theme()} cssVariablesResolver={colourVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        {/* Fields show what is in the URL, so it must change in step with typing. */}
        <BrowserRouter useTransitions={false}>
          <ModalsProvider>
            <Notifications />
            <CrashBoundary>
              <Routes>
                {screens.filter(({ openTo }) => openTo === 'anyone').map(routeOf)}
                <Route element={<Gate />}>
                  {screens.filter(({ openTo }) => openTo !== 'anyone').map(routeOf)}
                  <Route path="*" element={<Navigate to="/" replace />} />
                </Route>
              </Routes>
            </CrashBoundary>
          </ModalsProvider>
        </BrowserRouter>
      </QueryClientProvider>
    </MantineProvider>
  );
}
