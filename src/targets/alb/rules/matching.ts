// Whether a request meets the conditions of an ALB rule, which may be one that somebody else has written.
import { globMatches } from '../../../routing/glob.ts';
import { inRange, type Request } from '../../../routing/request.ts';
import type { RuleCondition } from './conditions.ts';

function regexMatches(regex: string, text: string, ignoresCase: boolean): boolean {
  try {
    const [, inlineFlag, source = ''] = /^(\(\?i\))?(.*)$/s.exec(regex) ?? [];
    return new RegExp(source, ignoresCase || inlineFlag ? 'i' : '').test(text);
  } catch {
    // Braid writes no regex that JavaScript cannot read, and does not guess at another's.
    return false;
  }
}

function meets(request: Request, { field, header = '', regex, values }: RuleCondition): boolean {
  const matches = (pattern: string, text: string): boolean =>
    regex ? regexMatches(pattern, text, true) : globMatches(pattern.toLowerCase(), text.toLowerCase());
  return values.some(({ key = '*', value }) => {
    switch (field) {
      case 'host-header':
        return matches(value, request.host);
      case 'path-pattern':
        return regex ? regexMatches(value, request.path, false) : globMatches(value, request.path);
      case 'http-header':
        return request.headers.some(
          ([name, text]) => name.toLowerCase() === header.toLowerCase() && matches(value, text),
        );
      case 'query-string':
        return request.query.some(([name, text]) => matches(key, name) && matches(value, text));
      case 'http-request-method':
        return value === request.method;
      default:
        return request.sourceIp !== undefined && inRange(request.sourceIp, value);
    }
  });
}

export const ruleMatches = (conditions: RuleCondition[], request: Request): boolean =>
  conditions.every((condition) => meets(request, condition));
