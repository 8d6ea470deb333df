import tap from 'tap';
import { parseRequest } from '../../src/cli/route/request.ts';
import { prefixPath } from '../../src/routing/path.ts';
import { requestMatches } from '../../src/routing/request.ts';

const request = (url, options) => parseRequest(url, { method: 'GET', ...options });
const match = (host, path, conditions = []) => ({ host, path: prefixPath(path), conditions });

tap.test('host and path', async (t) => {
  const wildcard = match('*.example.com', '/api');
  t.ok(requestMatches(wildcard, request('https://A.Example.com:8443/api/v1?x=1')));
  t.ok(requestMatches(wildcard, request('10.0.0.1/api', { header: ['Host: a.example.com'] })));
  t.notOk(requestMatches(wildcard, request('a.b.example.com/api')));
  t.notOk(requestMatches(wildcard, request('a.example.com/apiv2')));
  t.ok(requestMatches(match('', '/'), request('anything.test')));
});

tap.test('each condition needs one of its values', async (t) => {
  const header = { kind: 'header', name: 'x-env', values: ['a', 'can*'] };
  const method = { kind: 'method', values: ['POST'] };
  const ranges = { kind: 'source-ip', values: ['10.0.0.0/8', '2001:db8::/32'] };
  const cases = [
    [[header], 'a.test', { header: ['X-Env: Canary'] }, true],
    [[header], 'a.test', { header: ['Other: canary'] }, false],
    [[method], 'a.test', { method: 'post' }, true],
    [[header, method], 'a.test', { method: 'POST' }, false],
    [[{ kind: 'query', values: [{ key: 'v', value: '2*' }] }], 'a.test?a=1&V=21', {}, true],
    [[{ kind: 'query', values: [{ key: 'v', value: '2' }] }], 'a.test?a=2&v=1', {}, false],
    [[{ kind: 'query', values: [{ value: '2' }] }], 'a.test?a=2', {}, true],
    [[ranges], 'a.test', { sourceIp: '10.1.2.3' }, true],
    [[ranges], 'a.test', { sourceIp: '2001:db8::1' }, true],
    [[ranges], 'a.test', { sourceIp: '11.0.0.1' }, false],
    [[ranges], 'a.test', {}, false],
  ];
  for (const [conditions, url, options, expected] of cases) {
    t.equal(requestMatches(match('', '/', conditions), request(url, options)), expected);
  }
});

tap.test('a malformed request is refused', async (t) => {
  for (const url of ['/api', 'ftp://a.test/', 'http://', 'http:///a', 'a b'])
    t.throws(() => request(url), /no HTTP URL/);
  t.throws(() => request('a.test', { header: ['x'] }), /no header/);
  t.throws(() => request('a.test', { sourceIp: '10.1' }), /no IP address/);
});
