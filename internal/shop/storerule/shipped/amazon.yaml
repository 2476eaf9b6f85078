# Amazon's pages have no markup for machines, and many prices that are not the product's:
# sponsored, used, per unit, by subscription. So only the buy box and the price block count.
stores: [
  amazon.com, amazon.ca, amazon.com.mx, amazon.com.br,
  amazon.co.uk, amazon.ie, amazon.de, amazon.fr, amazon.it, amazon.es, amazon.nl, amazon.com.be, amazon.se, amazon.pl,
  amazon.com.tr, amazon.ae, amazon.sa, amazon.eg, amazon.co.za,
  amazon.in, amazon.co.jp, amazon.sg, amazon.com.au, amazon.cn,
]
only: true
price:
  # A buy box with several ways to buy: the row for a new item, bought once.
  - "#newAccordionRow .a-price:not(.a-text-price) .a-offscreen, #newAccordionRow_0 .a-price:not(.a-text-price) .a-offscreen, #newAccordionRow_1 .a-price:not(.a-text-price) .a-offscreen"
  # The layout of 2021. The pattern refuses a range over sizes.
  - css: "#priceblock_dealprice, #priceblock_saleprice"
    pattern: &single '^\D*\d[\d.,\s]*\D*$'
  - {css: "#priceblock_ourprice, #priceblock_pospromoprice", pattern: *single}
  - {css: "#newBuyBoxPrice, #price_inside_buybox", pattern: *single}
  # The layout since. A page that offers only a used item has no price.
  - "#qualifiedBuybox #corePrice_feature_div .a-price:not(.a-text-price) .a-offscreen"
  - "body:not(:has(#usedOnlyBuybox)) #corePriceDisplay_desktop_feature_div .priceToPay > *"
  - "body:not(:has(#usedOnlyBuybox)) #corePrice_desktop :not(.a-price-range) > .apexPriceToPay .a-offscreen"
  - "body:not(:has(#usedOnlyBuybox)) #corePrice_feature_div .a-price:not(.a-text-price) .a-offscreen"
  # Books and other media.
  - "#buyNewSection .offer-price, #newOfferAccordionRow .header-price, #booksHeaderSection #price"
  - "#kindle-price, #dmusic_buybox_container .a-button-primary .a-text-bold"
  - "body:not(:has(#usedOnlyBuybox, #outOfStock, #unqualifiedBuyBox)) #tmmSwatches .selected .a-button-text .a-color-price"
  # No buy box: the cheapest new offer. "New and used from" is not read, as it may be a used item's price.
  - "#olp-upd-new .a-color-price, #olp-new .a-color-price"
list_price:
  - "#corePriceDisplay_desktop_feature_div .basisPrice .a-offscreen, #corePrice_desktop [data-a-strike=true] .a-offscreen, #price .priceBlockStrikePriceString, #listPrice"
seller:
  - "#sellerProfileTriggerId, #merchantInfoFeature_feature_div .offer-display-feature-text-message"
  - {css: "#merchant-info, #tabular-buybox", pattern: Amazon}
title: "#productTitle, #ebooksProductTitle"
sku: {css: "input#ASIN", attribute: value}
image:
  - {css: "#landingImage", attribute: data-old-hires}
  - {css: "#landingImage, #imgBlkFront", attribute: src}
sold_out: "#outOfStock"
in_stock: "#add-to-cart-button, #buy-now-button, #one-click-button"
