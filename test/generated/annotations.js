// docs/annotations.md, from the table that decides what becomes of each key.
import { LBC } from '../../src/annotations/keys.ts';
import { CONTROLLERS, isReadOnServices } from '../../src/annotations/table.ts';

const INTRO = `<!-- Made from src/annotations/table.ts by \`npm run generate\`. -->

# Annotations

This page says what Braid does with each annotation of the controllers below: it honours the key, warns of it, or refuses
it. For Ingresses to copy, see [Annotations by example](annotation-examples.md). Other tools' keys, such as cert-manager's
and external-dns's, pass without a warning. None of this has met real AWS or GKE.

| In the tables | At \`kubectl apply\` | If it is stored anyway |
|-|-|-|
| Honoured | Admitted | Served as written |
| Must agree | \`SettingConflict\` unless the group has the same. Lists agree in any order, and maps key by key | Served, and flagged. For a firewall or security groups, the routes answer 503 |
| Warning | Admitted with \`IgnoredAnnotation\` | Served without the key |
| Refused | \`Unsupported\`, with what to do instead | A served route stays served without the key, and is flagged |
| Closed | \`Unsupported\`, with what to do instead | The routes answer 503 |

- A value that asks for nothing, such as \`false\` for a switch, only warns. So does an empty value of a key that is Refused.
- An empty value of a key that is Closed, of a firewall, of security groups, of the scheme or of the group's name is \`Invalid\`.
- A Refused key that keeps requests off plain HTTP only warns where they are kept off anyway. On an ALB that takes
  the host in \`spec.tls\`, \`${LBC}ssl-redirect\`, or a group whose every HTTP listener has \`redirectTo\`. In a merged Ingress it takes such a key in
  the group's annotations.
- When the warnings are too long for the API server, \`kubectl\` prints lists of the ignored and unknown keys. \`braid check\`
  prints one warning for each, up to 250 of a code.

## Unknown keys

An unknown key under one of the prefixes below, or under a misspelling of one, gives \`UnknownAnnotation\` with the key that
it most resembles. It is \`Invalid\` if that key is the scheme, the group's name or a guard: a login, an allow-list, a deny
rule, a condition, a firewall, or something that can hold one. With a misspelt guard, stored routes answer 503.
On an object with more than 200 annotations, Braid looks only for these misspellings.

## On an ALB

Keys under \`${LBC}\` take the AWS Load Balancer Controller's syntax, and affect only their own fragment.

- A malformed value is refused. If it is stored anyway, a broken guard, action or condition makes its routes answer 503,
  and a broken health check takes the default.
- Two routes to one Service get separate target groups if their backend settings differ.
- A weighted forward answers 503 while a Service with a weight above 0 is missing. Its Services must agree on auth.
  \`targetGroupARN\` needs \`TargetGroupArns\` in the group's \`allow\`.
- A path whose action only redirects to HTTPS works as \`ssl-redirect\` does, for the whole Ingress, with the action's status and
  query. If it overlaps none of the Ingress's other routes, it is also a route of the HTTP listeners. With conditions it is only that.
- A redirect to its own URL is \`Invalid\`. One to another path that its own route matches is warned of.
- \`conditions.NAME\` and \`transforms.NAME\` are \`Invalid\` if no backend has that name, and an unused action is warned of. A backend
  whose action is not set answers 503, with a warning, so that Argo Rollouts can add it.
- A field of the JSON that Braid does not know is warned of, and in \`jwt-validation\` is \`Invalid\`.
- An Ingress's \`success-codes\` may mix gRPC and HTTP codes. Each backend takes its own kind, or else its default.
- A route under \`/.well-known/acme-challenge/\` is served on HTTP, with no redirect, auth or CIDR limit. cert-manager's
  solver Service gets none of the Ingress's protocol and health check.

## In a merged Ingress

A merged Ingress takes its annotations from the group's \`spec.ingress.annotations\`, since each applies to every team's
routes. A key that a fragment repeats with the group's value is honoured, whatever the tables say. The exceptions are
\`actions.*\`, \`conditions.*\`, \`transforms.*\` and the port name \`use-annotation\`, which need an ALB.

## On a Service

- Where an honoured key may be on a Service, its value wins over the Ingress's.
- The keys of a controller that reads Services are judged as on an Ingress. Those of any other controller only warn.
- With the generic profile, the controller reads a Service of the output namespace itself, so its keys are honoured, except
  those under \`${LBC}\`. For any other Service it sees a bridge, which has the port's name, number and \`appProtocol\`.
- Only Traefik's \`service.serversscheme\`, as \`https\` or \`h2c\`, is copied to the bridge.`;

const FATES = { honoured: 'Honoured', setting: 'Must agree', warned: 'Warning', refused: 'Refused', closed: 'Closed' };

const ticked = (items) => items.map((item) => `\`${item}\``).join(', ');

const notesOf = ({ note, when, off, refines, https, onService, serviceOnly }) =>
  [
    when && `With ${when.shown}:`,
    note,
    serviceOnly ? 'For a Service: on an Ingress it only warns.' : onService && 'Also on a Service.',
    off && `Asks for nothing: ${off.shown}.`,
    refines && `Only warns without ${ticked(refines)}.`,
    https === 'withTls' && 'Only warns without `spec.tls`.',
  ]
    .filter(Boolean)
    .join(' ');

/** A row with many keys would make every row of its table as wide, so the keys that only warn are listed below it. */
const onlyWarns = ({ alb, merged, gce }) => [alb, merged, gce].every((fate) => fate === 'warned');

function sectionOf({ name, prefixes, rows }) {
  const services = prefixes.every(isReadOnServices) ? ' Services are read too.' : '';
  const table = rows
    .filter((row) => !onlyWarns(row))
    .map(
      (row) =>
        `| ${ticked(row.names)} | ${FATES[row.alb]} | ${FATES[row.merged]} | ${FATES[row.gce]} | ${notesOf(row)} |`,
    );
  const warned = rows.filter(onlyWarns).map((row) => `- ${ticked(row.names)}. ${row.note}`);
  return [
    `### ${name}`,
    `Under ${ticked(prefixes)}.${rows.length > 0 ? services : ' Each key is judged as an unknown key.'}`,
    name === 'ingress-nginx' &&
      'This is for a group with no `dialect`. With [`dialect: nginx`](nginx.md#what-is-honoured), an ALB honours many of these keys, and treats the others as here.',
    table.length > 0 && ['| Keys | ALB | Merged | With `gce` | Notes |', '|-|-|-|-|-|', ...table].join('\n'),
    warned.length > 0 && `A warning on every target:\n\n${warned.join('\n')}`,
  ].filter(Boolean);
}

const KEYS = `## The keys

A name that ends in \`*\` stands for all that begin so. Where two controllers have one key, the earlier one decides.`;

export const annotationsPage = () => [INTRO, KEYS, ...CONTROLLERS.flatMap(sectionOf)].join('\n\n');
