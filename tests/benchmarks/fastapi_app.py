"""The model that BARY_MODEL names behind FastAPI, for serving.py: in the usual way, and in the quickest."""

import os

import bary
import pandas as pd
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

app = FastAPI()
model = bary.load(os.environ["BARY_MODEL"])


class Records(BaseModel):
    instances: list[dict]


@app.post("/frame")
def by_frame(records: Records):
    """As a scikit-learn estimator is served."""
    return {"predictions": model.predict(pd.DataFrame(records.instances)).tolist()}


@app.post("/answer")
async def by_records(request: Request):
    """With no data frame, no validation and no pool of threads."""
    return JSONResponse({"predictions": model.answer((await request.json())["instances"])})
