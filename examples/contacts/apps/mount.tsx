import './style.css';
import { App, applyDocumentTheme } from '@modelcontextprotocol/ext-apps';
import type { ComponentType, ReactNode } from 'react';
import { createRoot } from 'react-dom/client';

export const app = new App({ name: 'sample-contacts', version: '1.0.0' });

/** Connects to the host, follows its theme, and renders the view with the data of the tool's result. */
export async function mount<Data extends object>(View: ComponentType<Data>): Promise<void> {
  const root = createRoot(document.querySelector('main') as HTMLElement);
  const followTheme = (): void => applyDocumentTheme(app.getHostContext()?.theme ?? 'light');
  app.addEventListener('hostcontextchanged', followTheme);
  app.addEventListener('toolinputpartial', (input) =>
    root.render(<p>Preparing {JSON.stringify(input.arguments)}…</p>),
  );
  app.addEventListener('toolresult', ({ structuredContent: data }) =>
    root.render(data ? <View {...(data as Data)} /> : <p>The tool gave nothing to show.</p>),
  );
  await app.connect();
  followTheme();
}

export const Photo = ({ src }: { src?: string }): ReactNode =>
  src ? <img className="photo" src={src} alt="Photo" /> : <div className="photo" />;
