SELECT store, title, currency, min(low) AS lowest, max(high) AS highest,
       round(100 * stddevPop(toFloat64(close)) / avg(close), 1) AS percent_deviation
FROM daily_prices
WHERE day > today() - 90
GROUP BY item_id, store, title, currency
HAVING lowest < highest
ORDER BY percent_deviation DESC
LIMIT 20
