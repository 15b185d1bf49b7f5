import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './styles.css';
import { createRoot } from 'react-dom/client';
import { App } from './app';
import { ignoreDoubleClicks } from './double-clicks';
import { restoreLanguage } from './language';

ignoreDoubleClicks();
// If the catalog is slow, the page starts in English and changes when it arrives.
await Promise.race([restoreLanguage(), new Promise((resolve) => setTimeout(resolve, 3000))]);
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
