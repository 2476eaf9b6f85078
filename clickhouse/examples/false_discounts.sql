SELECT store, title, toDate(observed_at) AS day, before_rise, previous_price AS raised_to, price AS discounted_to, currency
FROM (
    SELECT store, title, observed_at, price, previous_price, currency,
           lagInFrame(previous_price) OVER item AS before_rise,
           lagInFrame(observed_at) OVER item AS raised_at
    FROM price_changes
    WHERE price != previous_price
    WINDOW item AS (PARTITION BY item_id, currency, seller ORDER BY observed_at)
)
WHERE price < previous_price AND price >= before_rise AND raised_at >= observed_at - INTERVAL 30 DAY
ORDER BY day DESC, store, title
