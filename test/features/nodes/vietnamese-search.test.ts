import { Gateway, namesOf } from '../../support/gateway.js';
import { onBothDatabases } from '../../support/postgres.js';

onBothDatabases('a search of the nodes', (environment) => {
  test('ignores marks unless they were typed, and whether they are composed', async () => {
    const gateway = await Gateway.start(await environment());
    const [lamp, decomposed, black] = ['Đèn bếp', 'đèn bàn'.normalize('NFD'), 'Loa đen'];
    for (const name of [lamp, decomposed, black]) await gateway.addNode({ name });
    const search = async (q) =>
      new Set(namesOf((await gateway.api('GET', `/mcp-servers?q=${encodeURIComponent(q)}`)).items));
    expect(await search('den')).toEqual(new Set([lamp, decomposed, black]));
    for (const q of ['DEN B', 'đèn', 'ĐÈN'.normalize('NFD')])
      expect(await search(q)).toEqual(new Set([lamp, decomposed]));
  });
});
