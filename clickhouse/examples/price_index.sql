SELECT store, day, count() AS items,
       round(100 * exp(sum(avg(step)) OVER (PARTITION BY store ORDER BY day)), 2) AS price_index
FROM (
    SELECT store, day, log(toFloat64(close) / toFloat64(lagInFrame(close) OVER item)) AS step,
           lagInFrame(day) OVER item AS day_before
    FROM daily_prices
    WINDOW item AS (PARTITION BY item_id, currency ORDER BY day)
)
WHERE day_before = day - 1
GROUP BY store, day
ORDER BY store, day
