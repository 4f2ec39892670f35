ingres:
  host: shop.example.com
