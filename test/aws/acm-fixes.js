// moto's list of certificates has no alternative names, no pages, and every key type whether asked for or not.
const MAX_NAMES = 100;

export const acmFixes = {
  async ListCertificates({ Includes, MaxItems = 1000, NextToken = '0' }, { pass, neighbours, settings }) {
    const response = await pass();
    if (response.status !== 200) return response;
    const all = [];
    for (const { CertificateArn } of JSON.parse(response.body).CertificateSummaryList) {
      const { DomainName, Status, NotAfter, Type, ...detail } = await neighbours.certificate(CertificateArn);
      const KeyAlgorithm = detail.KeyAlgorithm.replace('-', '_');
      if (!(Includes?.keyTypes ?? ['RSA_2048']).includes(KeyAlgorithm)) continue;
      const names = detail.SubjectAlternativeNames ?? [];
      all.push({
        CertificateArn,
        DomainName,
        Status,
        NotAfter,
        Type,
        KeyAlgorithm,
        SubjectAlternativeNameSummaries: names.slice(0, MAX_NAMES),
        HasAdditionalSubjectAlternativeNames: names.length > MAX_NAMES,
      });
    }
    const end = Number(NextToken) + Math.min(MaxItems, settings.pageSize ?? MaxItems);
    const page = { CertificateSummaryList: all.slice(Number(NextToken), end) };
    return { ...response, body: JSON.stringify(end < all.length ? { ...page, NextToken: String(end) } : page) };
  },
};
