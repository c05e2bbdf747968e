sources:
  - name: shop
    schema: main
    tables:
      - name: orders
      - name: events
