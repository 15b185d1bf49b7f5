import { chromium } from 'playwright-core';
import { atEnd } from './basics.js';
import { programs } from './programs.js';

/** A name that is not localhost, so the browser treats it as it does a home server on plain HTTP. */
export const LAN_HOST = 'homeserver.test';

let browser;

/** A page in a fresh profile. `strays` collects script errors and requests that left this machine's servers. */
export async function openPage(options = {}) {
  if (!browser) {
    browser = await chromium.launch({
      executablePath: programs.chromium,
      args: [
        `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
        '--disable-gpu',
        '--disable-quic',
      ],
    });
    atEnd(() => browser.close());
  }
  const page = await (await browser.newContext({ locale: 'en-US', ...options })).newPage();
  const strays = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => strays.push(error.message));
  page.on('request', (request) => {
    if (
      !/^(data:|blob:|about:|http:\/\/(127\.0\.0\.1|(\w+\.)?localhost|homeserver\.test):)/.test(request.url())
    )
      strays.push(request.url());
  });
  return { page, strays };
}
