// Network interfaces are the front's own, since moto's have no delegated prefixes.
import { check } from './errors.js';

const FILTERS = {
  'network-interface-id': ({ id }) => [id],
  'addresses.private-ip-address': ({ addresses = [] }) => addresses,
  'ipv6-addresses.ipv6-address': ({ addresses = [] }) => addresses,
  'attachment.instance-id': ({ instance }) => [instance],
};

const tag = (name, content) => `<${name}>${content}</${name}>`;
const set = (name, member, values) => tag(name, values.map((value) => tag('item', tag(member, value))).join(''));
const v4 = (values) => values.filter((value) => !value.includes(':'));
const v6 = (values) => values.filter((value) => value.includes(':'));

const toXml = ({ id, addresses = [], prefixes = [], instance, deviceIndex = 0, groups, vpcId }) =>
  tag('networkInterfaceId', id) +
  (vpcId ? tag('vpcId', vpcId) : '') +
  set('groupSet', 'groupId', groups) +
  set('privateIpAddressesSet', 'privateIpAddress', v4(addresses)) +
  set('ipv6AddressesSet', 'ipv6Address', v6(addresses)) +
  set('ipv4PrefixSet', 'ipv4Prefix', v4(prefixes)) +
  set('ipv6PrefixSet', 'ipv6Prefix', v6(prefixes)) +
  (instance ? tag('attachment', tag('instanceId', instance) + tag('deviceIndex', deviceIndex)) : '');

/** Hand-written endpoints and nodes have no interface, so by default each has one, in the VPC's default security group. */
async function imagined({ Name, Values }, vpcId, neighbours) {
  const group = (await neighbours.securityGroups()).find(
    (each) => each.VpcId === vpcId && each.GroupName === 'default',
  );
  if (!group) return [];
  const groups = [group.GroupId];
  const pods = { id: 'eni-pods', prefixes: ['10.0.0.0/16'], groups };
  const node = (instance) => ({ id: `eni-${instance}`, instance, groups });
  if (Name === 'attachment.instance-id') return Values.map(node);
  if (Name === 'network-interface-id')
    return Values.map((id) => (id === pods.id ? pods : node(id.slice('eni-'.length))));
  return Values.some((address) => address.startsWith('10.0.')) ? [pods] : [];
}

export async function describeNetworkInterfaces({ Filter = [], IncludeManagedResources }, { settings, neighbours }) {
  const filters = Filter.map(({ Name, Value }) => ({ Name, Values: Value }));
  check(filters.flatMap(({ Values }) => Values).length <= 200, 'Too many filter values', 'FilterLimitExceeded');
  const vpcId = filters.find(({ Name }) => Name === 'vpc-id')?.Values[0];
  const [filter, ...more] = filters.filter(({ Name }) => Name !== 'vpc-id');
  const known = Object.hasOwn(FILTERS, filter?.Name) && more.length === 0;
  check(known, `The emulator takes vpc-id and one of ${Object.keys(FILTERS).join(', ')}`, 'InvalidParameterValue');
  // EC2 hides what a service manages, such as the nodes of EKS Auto Mode.
  const isShown = ({ managed }) => !managed || String(IncludeManagedResources) === 'true';
  const matches = (each) => isShown(each) && FILTERS[filter.Name](each).some((value) => filter.Values.includes(value));
  const found = settings.networkInterfaces?.filter(matches) ?? (await imagined(filter, vpcId, neighbours));
  const items = tag('networkInterfaceSet', found.map((each) => tag('item', toXml(each))).join(''));
  return {
    status: 200,
    headers: { 'content-type': 'text/xml' },
    body: tag('DescribeNetworkInterfacesResponse', items),
  };
}
