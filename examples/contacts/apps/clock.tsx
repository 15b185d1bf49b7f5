import { type ReactNode, useEffect, useState } from 'react';
import { mount } from './mount.js';

/** Ticks on from the service's time, which may not be this device's. */
function Clock({ now }: { now: number }): ReactNode {
  const [time, setTime] = useState(now);
  useEffect(() => {
    const offset = now - Date.now();
    const timer = setInterval(() => setTime(Date.now() + offset), 1000);
    return () => clearInterval(timer);
  }, [now]);
  return <time style={{ fontSize: 40, textAlign: 'center' }}>{new Date(time).toLocaleTimeString()}</time>;
}

await mount(Clock);
