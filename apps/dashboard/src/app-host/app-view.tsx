import { Stack, Switch, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import type { UseQueryResult } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { type Schemas, useQuery } from '../api/client';
import { t } from '../language';
import { Loaded } from '../parts/loaded';
import type { AppOrigin, AppProps } from './app-props';

// The bridge brings the whole MCP protocol with it, which most pages never need.
const AppFrame = lazy(() => import('./app-frame'));

const ALLOWED = 'switchboard-app-allowed';

type Template = Schemas['AppTemplate'];

export const useAppTemplate = (app?: AppOrigin): UseQueryResult<Template, unknown> =>
  useQuery(
    'get',
    '/api/mcp-services/{id}/apps/template',
    { params: { path: { id: app?.serviceId ?? '' }, query: { uri: app?.appUri ?? '' } } },
    { enabled: Boolean(app), staleTime: 'static', gcTime: 60_000 },
  );

export const permissionNames = (permissions: Template['permissions']): string =>
  permissions
    .map(
      (name) =>
        ({
          camera: t('camera', '摄像头'),
          microphone: t('microphone', '麦克风'),
          geolocation: t('location', '位置'),
          clipboardWrite: t('clipboard', '剪贴板'),
        })[name],
    )
    .join(', ');

/** A tool's own interface. It gets a permission only if it declared it and the user agrees. */
export function AppView(props: AppProps): ReactNode {
  const [isAllowed, setAllowed] = useState(false);
  // Permissions need a real origin, on which two Apps could reach into each other. So one App has them at a time.
  useWindowEvent(ALLOWED, () => setAllowed(false));
  function allow(isOn: boolean): void {
    if (isOn) dispatchEvent(new Event(ALLOWED));
    setAllowed(isOn);
  }
  return (
    <Loaded query={useAppTemplate(props.app)}>
      {(template) => {
        const wanted = permissionNames(template.permissions);
        return (
          <Stack gap="xs">
            {wanted && template.appsOrigin && (
              <Switch
                label={t(
                  `Allow this App: ${wanted}. It then starts again.`,
                  `允许此 App 使用：${wanted}。App 会重新加载。`,
                )}
                checked={isAllowed}
                onChange={({ target }) => allow(target.checked)}
              />
            )}
            {wanted && !template.appsOrigin && (
              <Text size="xs" c="dimmed">
                {t(
                  `This App asks for: ${wanted}. Granting that needs SWITCHBOARD_APPS_ORIGIN.`,
                  `此 App 请求使用：${wanted}。需要设置 SWITCHBOARD_APPS_ORIGIN 才能授权。`,
                )}
              </Text>
            )}
            <Suspense>
              <AppFrame
                key={`${isAllowed}`}
                {...props}
                template={template}
                granted={isAllowed ? template.permissions : []}
              />
            </Suspense>
          </Stack>
        );
      }}
    </Loaded>
  );
}
