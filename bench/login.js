// Backups need a login, and take no key.
export const PASSWORD = 'a password for the benchmark';

/** Adds an admin, and gives a function that posts as them. */
export async function logIn({ api, request }) {
  await api('/users', 'POST', { name: 'Keeper', role: 'admin', password: PASSWORD });
  const login = await request('/api/auth/login', 'POST', { name: 'Keeper', password: PASSWORD });
  const cookie = login.headers.get('set-cookie').split(';')[0];
  return async (path, body, headers) => {
    const response = await fetch(new URL(path, login.url), {
      method: 'POST',
      body,
      headers: { cookie, ...headers },
    });
    if (!response.ok) throw new Error(await response.text());
    return response.blob();
  };
}

export const downloadBackup = (post) =>
  post('/api/backup', JSON.stringify({ passphrase: PASSWORD }), { 'content-type': 'application/json' });
