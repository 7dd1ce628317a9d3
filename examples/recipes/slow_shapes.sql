-- @recipe 1
-- @help Which kernel shapes cost each rank the most, and are they slower there than on the others?
-- @flag top_num int 5 How many shapes to list for each rank

-- @map shapes
SELECT type, inputShapes, count(*) AS calls, sum(durationNs) AS totalNs, median(durationNs) AS medianNs
FROM kernels
GROUP BY type, inputShapes;

-- @reduce SlowShapesByRank Each rank's costliest shapes. Slowdown is its median time over that of the median rank.
-- @chart bar Type TotalNs InputShapes
WITH usual AS (SELECT type, inputShapes, median(medianNs) AS medianNs FROM shapes GROUP BY type, inputShapes),
     placed AS (SELECT *, row_number() OVER (PARTITION BY rank ORDER BY totalNs DESC, type, inputShapes) AS place
                FROM shapes)
SELECT rank AS Rank, p.type AS Type, p.inputShapes AS InputShapes, calls AS Count, totalNs AS TotalNs,
       p.medianNs AS MedianNs, p.medianNs / u.medianNs AS Slowdown
FROM placed AS p JOIN usual AS u ON u.type IS p.type AND u.inputShapes IS p.inputShapes
WHERE place <= :top_num
ORDER BY rank, place;
