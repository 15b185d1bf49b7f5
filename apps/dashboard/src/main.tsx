import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './styles.css';
import { createRoot } from 'react-dom/client';
import { App } from './app';
import { ignoreDoubleClicks } from './double-clicks';

ignoreDoubleClicks();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
