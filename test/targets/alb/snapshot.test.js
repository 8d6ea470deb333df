import t from 'tap';
import { groupSchema } from '../../../src/registry.ts';
import { awaitsCertificate } from '../../../src/targets/alb/snapshot.ts';

const CERTIFICATE = { arn: 'arn:aws:acm:us-east-1:111122223333:certificate/a', names: ['a.test'], expires: 2e12 };

function isAwaited({ issued, route, alb, listeners = [] }) {
  const spec = { alb: { listeners: [{ port: 443, protocol: 'HTTPS' }], ...alb } };
  const routes = [{ namespace: 'shop', name: 'web', match: { host: 'a.test' }, ...route }];
  const definition = { group: groupSchema.parse({ metadata: { name: 'public' }, spec }), routes };
  return awaitsCertificate({ listeners, issued }, definition, 443);
}

t.test('a missing HTTPS listener is awaited only if the controller would find it no certificate', async (t) => {
  t.ok(isAwaited({ issued: [] }));
  t.ok(isAwaited({ issued: [{ ...CERTIFICATE, names: ['b.test'] }] }), 'for another host');
  t.ok(
    isAwaited({ issued: [{ ...CERTIFICATE, type: 'PRIVATE' }], alb: { certificateTypes: ['AMAZON_ISSUED'] } }),
    'of a type that the group leaves out',
  );
  t.notOk(isAwaited({ issued: [CERTIFICATE] }));
  t.notOk(isAwaited({ issued: [], route: { certificateSecret: 'tls' } }), 'Braid imports one');
  t.notOk(isAwaited({ issued: [], listeners: [{ port: 443 }] }), 'the listener exists');
  t.notOk(isAwaited({ issued: undefined }), 'ACM could not be listed');
});
