import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './styles.css';
import { createRoot } from 'react-dom/client';
import { App } from './app';
import { ignoreDoubleClicks } from './double-clicks';
import { restoreLanguage } from './language';

ignoreDoubleClicks();
await restoreLanguage();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
