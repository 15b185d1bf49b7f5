import { button, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { makeCertificate } from '../support/certificate.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('a self-signed certificate', () => {
  test('is trusted with a button, for a service and for a node, and that can be taken back', async () => {
    const certificate = makeCertificate();
    const [gateway, endpoint, scripted] = await Promise.all([
      Gateway.start(),
      startEndpoint('cloud', 0, certificate),
      ScriptedService.start(['echo'], certificate),
    ]);
    await gateway.addService({ name: 'nas', url: scripted.url });
    const node = await gateway.addNode({ address: endpoint.agent('a').address });
    const { page } = await openDashboard(gateway, '/services');

    const dialog = page.getByRole('dialog');
    async function askToTrust(name) {
      await button(page, 'Trust its certificate').waitFor();
      await expectPresentable(page, name);
      await button(page, 'Trust its certificate').click();
      await see(dialog, certificate.fingerprint);
    }
    await askToTrust('certificate-service');
    await expectPresentable(page, 'certificate-question');
    await button(page, 'Trust it').click();
    await see(page, 'Working');
    await button(page, 'Edit nas').click();
    await field(page, 'Trusted certificate').fill('');
    await button(page, 'Save & Sync').click();
    await button(page, 'Trust its certificate').waitFor();

    await visit(page, `/nodes/${node.id}`);
    await askToTrust('certificate-node');
    await button(page, 'Trust it').click();
    await gateway.nodeWhere(node.id, ({ status }) => status === 'connected');
  });
});
