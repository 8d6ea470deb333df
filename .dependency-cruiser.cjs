// The directions in which the folders of src/ may import each other. docs/architecture.md explains them.

/** The Kubernetes API's schemas and names. These files call nothing, so pure code may import them. */
const KUBE_SCHEMAS = 'kube/(objects|ingress|gateway|resources)\\.ts';
const CORE = ['routing/', 'group/', 'core/'];
const RUNNING = [...CORE, 'kube/', 'registry\\.ts'];

/** For each folder, what it may import besides itself. The commands in cli/ may import anything. */
const MAY_IMPORT = {
  'routing/': [],
  'group/': ['routing/'],
  'core/': [...CORE, 'kube/objects\\.ts'],
  'annotations/': [...CORE, KUBE_SCHEMAS],
  'sources/': [...CORE, KUBE_SCHEMAS, 'annotations/'],
  'targets/': [...CORE, 'kube/', 'annotations/'],
  'registry\\.ts': [...CORE, 'sources/[^/]+/source\\.ts', 'targets/.*kind\\.ts'],
  'crd\\.ts': ['group/', 'registry\\.ts'],
  'kube/': ['group/keys\\.ts', 'routing/shared-values\\.ts'],
  'watch/': RUNNING,
  'admission/': [...RUNNING, 'watch/'],
  'aggregator/': [...RUNNING, 'watch/'],
  'metrics/': [...RUNNING, 'watch/'],
};

const inSrc = (paths) => `^src/(${paths.join('|')})`;
const PURE = inSrc([...CORE, 'annotations/', 'sources/', 'targets/(?!.*\\.io\\.ts$)', `${KUBE_SCHEMAS}$`]);
const PURE_LIBRARIES = [
  '(^|/)node_modules/(zod|ipaddr\\.js|fastest-levenshtein|fast-json-patch)/',
  '^(crypto|util|zlib|net)$',
];

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, others]) =>
      forbid(
        'import-direction',
        `src/${folder} may import only ${others.join(', ') || 'itself'}.`,
        { path: inSrc([folder]) },
        { path: '^src/', pathNot: inSrc([folder, ...others]) },
      ),
    ),
    forbid(
      'kinds-stand-alone',
      'No source or target imports another.',
      { path: '^src/(sources|targets)/([^/]+)/' },
      { path: '^src/$1/[^/]+/', pathNot: '^src/$1/$2/' },
    ),
    forbid(
      'pure-stays-pure',
      'Pure code calls no client, clock or logger. Under targets/, only *.io.ts files do. A target loads them lazily.',
      { path: PURE },
      { pathNot: [PURE, ...PURE_LIBRARIES], dependencyTypesNot: ['type-only', 'dynamic-import'] },
    ),
    forbid('no-cycles', 'Imports of types count too.', {}, { circular: true }),
    forbid(
      'no-dev-dependencies',
      'The image has none.',
      { path: '^src/' },
      { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'] },
    ),
    forbid('no-unresolved', 'Every import must exist.', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
