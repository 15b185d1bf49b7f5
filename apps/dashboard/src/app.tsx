import { MantineProvider } from '@mantine/core';
import { ModalsProvider } from '@mantine/modals';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense } from 'react';
import { BrowserRouter, Navigate, Route, Routes } from 'react-router';
import { queryClient } from './api/client';
import { useUser } from './api/user';
import { useLanguage } from './language';
import { JoinPage } from './pages/access/join-page';
import { ActivityPage } from './pages/activity/activity-page';
import { ApprovalsPage } from './pages/approvals/approvals-page';
import { ApprovalLinkPage } from './pages/approvals/link-page';
import { AuditPage } from './pages/audit/audit-page';
import { NodePage } from './pages/node/node-page';
import { NodesPage } from './pages/nodes/nodes-page';
import { OverviewPage } from './pages/overview/overview-page';
import { ProfilePage } from './pages/profiles/profile-page';
import { ProfilesPage } from './pages/profiles/profiles-page';
import { ServicesPage } from './pages/services/services-page';
import { SignedInPage } from './pages/add-service/signed-in-page';
import { SettingsPage } from './pages/settings/settings-page';
import { UsersPage } from './pages/users/users-page';
import { WelcomePage } from './pages/welcome/welcome-page';
import { CrashBoundary } from './shell/crash-boundary';
import { Gate, Only, Outside } from './shell/gate';
import { colourVariables, theme } from './theme';

const ChatPage = lazy(() => import('./pages/chat/chat-page'));
const ManualPage = lazy(() => import('./pages/manual/manual-page'));

const Home = (): ReactNode => (useUser().isMember ? <Navigate to="/nodes" replace /> : <OverviewPage />);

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
                <Route
                  path="/approve"
                  element={
                    <Outside top="md">
                      <ApprovalLinkPage />
                    </Outside>
                  }
                />
                <Route
                  path="/join"
                  element={
                    <Outside>
                      <JoinPage />
                    </Outside>
                  }
                />
                <Route
                  path="/manual/*"
                  element={
                    <Suspense>
                      <ManualPage />
                    </Suspense>
                  }
                />
                <Route element={<Gate />}>
                  <Route path="/nodes" element={<NodesPage />} />
                  <Route path="/nodes/:id" element={<NodePage />} />
                  <Route path="/profiles" element={<ProfilesPage />} />
                  <Route path="/profiles/:id" element={<ProfilePage />} />
                  <Route path="/services" element={<ServicesPage />} />
                  <Route path="/settings" element={<SettingsPage />} />
                  <Route element={<Only who="mayAct" />}>
                    <Route path="/welcome" element={<WelcomePage />} />
                    <Route path="/services/signed-in" element={<SignedInPage />} />
                    <Route
                      path="/chat"
                      element={
                        <Suspense>
                          <ChatPage />
                        </Suspense>
                      }
                    />
                  </Route>
                  <Route element={<Only who="isAdmin" />}>
                    <Route path="/users" element={<UsersPage />} />
                    <Route path="/audit" element={<AuditPage />} />
                  </Route>
                  <Route path="/activity" element={<ActivityPage />} />
                  <Route path="/approvals" element={<ApprovalsPage />} />
                  <Route path="/overview" element={<OverviewPage />} />
                  <Route path="/" element={<Home />} />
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
