import t from 'tap';
import { regexFault } from '../../src/annotations/alb-regex.ts';

t.test('what an ALB lacks is named', async (t) => {
  const cases = {
    '^/a(?=b)': 'lookaround',
    '(?<!a)b': 'lookaround',
    '(a)\\1': 'a backreference',
    '(?>a)': 'an atomic group',
    'a*+': 'a possessive quantifier',
    'a{2,3}+': 'a possessive quantifier',
    '\\p{L}': 'a Unicode class',
    '[a\\P{L}]': 'a Unicode class',
    '^/(api': 'well formed',
    '*a': 'well formed',
  };
  for (const [regex, fault] of Object.entries(cases)) t.match(regexFault(regex), fault, regex);
});

t.test('what only looks like those is taken', async (t) => {
  const regexes = [
    '^/api/(.*)$',
    '(?i)^/a+?',
    '(?P<rest>.*)',
    '(?:a|b)',
    '\\(?=',
    '[(?=*+]',
    '\\++',
    '\\\\1',
    '\\\\p',
    '[[:alpha:]]+',
  ];
  for (const regex of regexes) t.equal(regexFault(regex), undefined, regex);
});
