"""One recipe per trained model or reproduced figure."""
