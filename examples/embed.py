"""Label and assess a clock inside your own program, with no daemon.

python examples/embed.py
"""

import tenpast
from tenpast.training.simulator import demo_clock

tenpast.warm_up()  # so that no stroke waits for compiling or loading
engine = tenpast.ClockEngine(target="11:10", units="mm")
for ink in demo_clock().strokes:  # yours would come from a pen or a screen, one at each pen-up
    reading = engine.add(tenpast.Stroke(x=ink.x, y=ink.y, t=ink.t, p=ink.p))
print(len(reading.symbols), "symbols")

# The examiner knows that the 7 is really a 1.
seven = next(symbol for symbol in reading.symbols if symbol.value == 7)
engine.hold([tenpast.Symbol("numeral", seven.strokes, value=1)])

engine.finish("completed")
assessment = engine.assessment()
print("total time:", assessment["measures"]["total_time"]["value"], "s")
for finding in assessment["findings"]:
    print(finding["code"], finding["strokes"], finding["message"])
for scale, score in assessment["scores"].items():
    print(f"{scale}: {score['value']} of {score['max']}")
