"""What is measured. A new benchmark of a known kind is one more line."""

from .recipe import SqlRecipe
from .scaling import Scaling
from .scan import Scan
from .setup import Work
from .versus import Versus

WORK: list[Work] = [
    Versus("hccl_sum", "bench", speedup=100, memory_share=1 / 5),
    Versus("cann_api_sum", "bench", speedup=100, memory_share=1 / 5),
    Versus("compute_op_sum", "bench", speedup=100, memory_share=1 / 5),
    Versus("mstx_sum", "bench", speedup=100, memory_share=1 / 5),
    Versus("hccl_sum", "wide", speedup=100),
    Versus("communication_bottleneck", "bench", speedup=50),
    SqlRecipe("hccl_sum_sql", "hccl_sum", "bench", ("HcclAllRankStats", "HcclPerRankStats"), speedup=5),
    Scaling("cann_api_sum", "bench", jobs=2, speedup=1.8),
    Scan("bench", rows_per_s=80e6),
]
