# ODCS, for the rules that the native format has no key for.
apiVersion: v3.1.0
kind: DataContract
schema:
  - name: customers
    properties:
      - name: score
        logicalTypeOptions: {exclusiveMinimum: 0, exclusiveMaximum: 100}
        quality: [{type: sql, query: "select max({property}) from {object}", mustBeLessThan: 100}]
    quality:
      - {metric: rowCount, mustBeBetween: [5, 10]}
